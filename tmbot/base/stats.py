"""Rates that carry their counts, so that none can be shown without them."""

from typing import NamedTuple

_Z_95 = 1.959964


class Rate(NamedTuple):
    count: int  # type: ignore[assignment]  # nobody needs the method that it hides
    total: int

    @property
    def value(self) -> float | None:
        """None when there was nothing to measure."""
        return round(self.count / self.total, 4) if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% Wilson score interval, which stays honest for small counts and at 0% and 100%."""
        if not self.total:
            return None
        centre = self.count + _Z_95**2 / 2
        spread = _Z_95 * (self.count * (self.total - self.count) / self.total + _Z_95**2 / 4) ** 0.5
        scale = self.total + _Z_95**2
        return round(abs(centre - spread) / scale, 4), round((centre + spread) / scale, 4)

    def __str__(self) -> str:
        if not self.interval:
            return "not measured"
        low, high = self.interval
        return f"{self.count} of {self.total} ({self.count / self.total:.0%}, 95% CI {low:.0%}–{high:.0%})"

    def as_json(self) -> dict[str, object]:
        interval = list(self.interval) if self.interval else None
        return {"value": self.value, "count": self.count, "total": self.total, "interval": interval}
