"""Reads a job's schedule, and words it as a systemd timer."""

import re
from typing import NamedTuple

from release import Failure

DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


class Job(NamedTuple):
    timer: list[str]
    command: str


def parse(text: str) -> Job:
    first, rest = text.split(maxsplit=1)
    word = first.lower().removeprefix("@")
    if word == "every":
        span, command = rest.split(maxsplit=1)
        return Job([f"OnActiveSec={span.lower()}", f"OnUnitActiveSec={span.lower()}"], command)
    if word.isalpha():
        return Job([f"OnCalendar={word}", "Persistent=true"], rest)
    *fields, command = text.split(maxsplit=5)
    return Job([*(f"OnCalendar={times}" for times in calendar(*fields)), "Persistent=true"], command)


def calendar(minute: str, hour: str, day: str, month: str, weekday: str) -> list[str]:
    """As in cron, a job that names both a day of the month and a weekday runs on either."""

    def listed(field: str, low: int, high: int, names: list[str]) -> str:
        return ",".join(map(str, expand(field, low, high, names)))

    time = f"{listed(hour, 0, 23, [])}:{listed(minute, 0, 59, [])}:00"
    months, days = listed(month, 1, 12, MONTHS), listed(day, 1, 31, [])
    weekdays = ",".join(DAYS[n] for n in sorted({n % 7 for n in expand(weekday, 0, 7, DAYS)}))
    if day.startswith("*") or weekday.startswith("*"):
        return [f"{weekdays} *-{months}-{days} {time}"]
    return [f"*-{months}-{days} {time}", f"{weekdays} *-{months}-* {time}"]


def expand(field: str, low: int, high: int, names: list[str]) -> list[int]:
    fault = Failure(f'cannot read "{field}" in the schedule of a job')

    def number(text: str) -> int:
        if text in names:
            return names.index(text) + low
        if not text.isdigit() or not low <= int(text) <= high:
            raise fault
        return int(text)

    values: set[int] = set()
    for item in field.lower().split(","):
        match = re.fullmatch(r"(?:\*|(\w+)(?:-(\w+))?)(?:/([1-9]\d*))?", item)
        if not match:
            raise fault
        start, end, step = match.groups()
        first = number(start) if start else low
        last = number(end) if end else first if start and not step else high
        if names is DAYS and last == 0 < first:
            last = 7
        if last < first:
            raise fault
        values.update(range(first, last + 1, int(step or 1)))
    return sorted(values)
