"""`penny init` in a terminal. Each subject is asked, tried and saved before the next."""

import typer

from core.errors import InputError, SettingsError
from core.settings import OFF
from core.settings.channels import CREDENTIALS
from penny.operations.env_file import Changes
from penny.operations.setup import questions, stored, trials
from penny.operations.setup.configuration import Configuration
from penny.operations.setup.entries import outcome
from penny.operations.setup.questions import CLEAR, ask, choose
from penny.operations.setup.trials import say

INTERRUPTED = 130


class Wizard:
    def __init__(self, configuration: Configuration, *, trying: bool = True) -> None:
        self._configuration, self._trying = configuration, trying
        self._before = configuration.saved
        self._answered: dict[str, str | None] = {}

    def run(self) -> None:
        say(f"Enter keeps what is in [brackets], and {CLEAR} clears it. Ctrl-C stops, and keeps the finished steps.")
        profile = None
        try:
            profile = self._profile()
            self._settle("model")
            self._settle("search")
            self._channels()
        except (typer.Abort, KeyboardInterrupt):
            say("", "Stopped. Run `penny init` again to go on.")
            self._finish(profile)
            raise typer.Exit(INTERRUPTED) from None
        self._finish(profile)
        say("`penny` opens the chat, and `penny service install` keeps her running.")

    def _profile(self) -> dict[str, str] | None:
        say("", "You")
        known = given = stored.profile(self._configuration)
        while name := ask("Your name" if given["name"] else "Your name, or nothing to skip", given["name"]):
            location = ask("Your town", given["location"])
            present = known["zone"] if location == known["location"] else ""
            given = {"name": name, "location": location, "zone": ask("Time zone, if not the town's", present)}
            try:
                return trials.located(given)
            except InputError as error:
                say(f"  fail  profile: {error}")
            if choose("Answer again, or skip", ["again", "skip"], "again") == ["skip"]:
                break
        return None

    def _settle(self, subject: str) -> None:
        configuration = self._configuration
        say("", subject.capitalize())
        values = configuration.values
        also = trials.switching_on(configuration, [subject]) if subject in CREDENTIALS else {}
        while True:
            answers = questions.about(subject, values) | also
            answers = {**configuration.leaving_server(answers), **answers}
            values = {name: value for name, value in {**values, **answers}.items() if value}
            try:
                configuration.check(answers)
            except InputError as error:
                say(f"  fail  {error}")
                [then] = choose("Answer again, or skip", ["again", "skip"], "again")
            else:
                then = "keep" if self._passes(subject, answers) else self._after_failure()
            if then == "keep":
                self._save(answers)
            if then != "again":
                return

    def _passes(self, subject: str, answers: Changes) -> bool:
        if not self._trying or OFF in (answers.get("LLM_API_URL"), answers.get("SEARCH_BACKENDS")):
            return True
        say("  Trying it…")
        return trials.passes(self._configuration, subject, answers)

    def _after_failure(self) -> str:
        return choose("Answer again, keep it anyway, or skip", ["again", "keep", "skip"], "again")[0]

    def _channels(self) -> None:
        say("", "Chat services")
        running = self._configuration.supposing({})[0].channels
        label = f"Which of {', '.join(CREDENTIALS)}"
        chosen = choose(label, [*CREDENTIALS, OFF], ",".join(running) or OFF, several=True)
        if (staying := [name for name in running if name in chosen]) != running:
            self._save({"CHANNEL_TYPE": ",".join(staying) or OFF})  # Their credentials are kept for another day.
        for name in chosen:
            if name != OFF:
                self._settle(name)

    def _save(self, answers: Changes) -> None:
        # Enter on a value that overrides a saved one is no wish to lose the saved one.
        saved, overrides = self._configuration.saved, self._configuration.overrides
        changes = {
            name: value
            for name, value in answers.items()
            if not (value and name in saved and value == overrides.get(name))
        }
        self._configuration.save(changes)
        self._answered |= changes

    def _finish(self, profile: dict[str, str] | None) -> None:
        say("", *outcome(self._configuration, self._before, self._answered))
        try:
            trials.save_profile(self._configuration, profile)
        except SettingsError as error:
            raise SettingsError(f"Your profile was not saved, since she cannot start. {error}") from error
