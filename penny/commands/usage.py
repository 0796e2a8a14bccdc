"""`/usage`: tokens by day and role, and their cost."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import groupby

from core.markup import escape
from core.text import counted
from memory.usage import MAX_DAYS, Used
from nodes.timing.wording import short_day
from penny.commands.call import Call, Command
from penny.commands.privacy import days_in

_SHOWN_DAYS = 31


async def _run(call: Call) -> str:
    services, days = call.services, days_in(call.text, "usage", MAX_DAYS)
    span = "today" if days == 1 else f"in the last {days:,} days"
    used = await services.memory.usage.by_day(await services.now(), days, services.settings.llm_prices)
    if not used:
        return f"No model was used {span}."
    by_day = [
        f"**{day:%a} {short_day(day)}**\n\n{_by_role(list(its), _with_models)}"
        for day, its in groupby(used, lambda u: u.day)
    ]
    sections = [f"**Tokens {span}:** {_figures(used)}"]
    if len(by_day) > 1:
        sections.append(_by_role(used, lambda its: its[0].role))
    sections += by_day[:_SHOWN_DAYS]
    if earlier := len(by_day[_SHOWN_DAYS:]):
        sections.append(f"The totals also hold {counted(earlier, 'earlier day')}.")
    if unpriced := _models([each for each in used if each.price is None]):
        cure = f"To see a cost, set LLM_PRICES={unpriced[0]}=IN/OUT, for a million tokens."
        sections.append(escape(f"No price is set for {', '.join(unpriced)}. {cure}"))
    if uncounted := [each for each in used if each.uncounted]:
        calls = counted(sum(each.uncounted for each in uncounted), "call")
        sections.append(
            escape(
                f"The server gave no count for {calls} to {', '.join(_models(uncounted))}, so the real use is higher."
            )
        )
    return "\n\n".join(sections)


def _by_role(used: Sequence[Used], label: Callable[[Sequence[Used]], str]) -> str:
    roles = ([each for each in used if each.role == role] for role in sorted({each.role for each in used}))
    return "\n".join(f"- {escape(label(its))}: {_figures(its)}" for its in roles)


def _with_models(used: Sequence[Used]) -> str:
    return f"{used[0].role} ({', '.join(_models(used))})"


def _models(used: Sequence[Used]) -> list[str]:
    return sorted({each.model for each in used})


def _figures(used: Sequence[Used]) -> str:
    calls = sum(each.calls for each in used)
    if calls == sum(each.uncounted for each in used):
        return f"{counted(calls, 'call')}, not counted"
    prompt, reply = sum(each.prompt_tokens for each in used), sum(each.reply_tokens for each in used)
    costs = [each.cost for each in used if each.cost is not None]
    cost = f", cost {_amount(sum(costs, Decimal(0)))}" if costs else ""
    return f"{prompt:,} in, {reply:,} out, {counted(calls, 'call')}{cost}"


def _amount(cost: Decimal) -> str:
    if 0 < cost < Decimal("0.0001"):
        return "under 0.0001"
    return f"{cost:.4f}" if 0 < cost < 1 else f"{cost:,.2f}"


USAGE = Command("usage", "[DAYS]", "Show tokens by day and role, and their cost where prices are set.", _run)
