"""How a benchmark states its results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measurement, beside its baseline from the same run."""

    name: str
    value: float
    baseline: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def holds(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def __str__(self) -> str:
        baseline = "" if self.baseline is None else f"baseline {self.baseline:.4g}"
        bounds = [
            f"{sign} {bound:g}" for sign, bound in (("≥", self.at_least), ("≤", self.at_most)) if bound is not None
        ]
        target = f"target {', '.join(bounds)}: {'ok' if self.holds else 'MISSED'}" if bounds else ""
        return f"{self.name:<62} {self.value:>8.4g}  {baseline:<16} {target}".rstrip()
