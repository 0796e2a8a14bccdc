"""`/browse` and `/domains`: reading in the owner's browser, and where she may."""

from core.domains import Permission, domain_in
from core.errors import InputError
from core.markup import escape
from memory.domains import Domains
from penny.commands.call import Call, Command

_SHOWN = 100
_VERBS: dict[str, Permission | None] = {"allow": "allowed", "block": "blocked", "deny": "blocked", "remove": None}
_OTHERS = {
    "restrict": "I ask before I first open any other site in your browser.",
    "allow_all": "I open any other site in your browser without asking, since DOMAIN_PERMISSION_MODE is allow_all.",
}
_HOW = "Send /domains allow example.org, /domains block example.org or /domains remove example.org."


async def _browse(_: Call) -> str:
    """With an address, the message goes to the chat graph and never gets here."""
    raise InputError("Give the page's address first, such as /browse https://example.org/orders When does it arrive?")


async def _domains(call: Call) -> str:
    rules = call.services.browsing.permissions.rules  # The real ones in test mode too, as the browser is.
    match call.text.split():
        case []:
            others = escape(_OTHERS[call.services.parameters.domain_permission_mode])
            return "\n\n".join([*await _listed(rules), others, _HOW])
        case [verb, typed] if verb.lower() in _VERBS:
            return escape(await _change(rules, domain_in(typed), _VERBS[verb.lower()]))
    raise InputError(_HOW)


async def _listed(rules: Domains) -> list[str]:
    stored, sections = await rules.all(), []
    for permission in ("allowed", "blocked"):
        if names := [rule.domain for rule in stored if rule.permission == permission]:
            more = [f"and {len(names) - _SHOWN:,} more, which the Settings page lists"] * (len(names) > _SHOWN)
            sections += [f"**{permission.title()}**", "\n".join(f"- {escape(name)}" for name in names[:_SHOWN] + more)]
    return sections or ["No site is allowed or blocked yet."]


async def _change(rules: Domains, domain: str, permission: Permission | None) -> str:
    if permission:
        await rules.set(domain, permission)
        return f"{domain} is {permission} in your browser, and so is any subdomain without a rule of its own."
    said = f"I removed the rule for {domain}." if await rules.remove(domain) else f"{domain} has no rule of its own."
    wider = await rules.rule_for(domain)
    return f"{said} It is {wider.permission} as part of {wider.domain}." if wider else said


BROWSING = (
    Command("browse", "URL [QUESTION]", "Read a page in your browser, with your logins.", _browse),
    Command("domains", "[allow|block|remove DOMAIN]", "List or change the sites that she may open there.", _domains),
)
