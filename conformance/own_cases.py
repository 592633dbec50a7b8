"""This module makes cases of cobkit's own scripts: one for each topic of the manual, and random ones."""

from __future__ import annotations

from pathlib import Path

import cobkit
from cobkit.cob.container import Cob
from conformance.cases import Case
from conformance.random_scripts import TICKS, random_script

TOPICS = Path(__file__).parent / "topics"
SETTINGS = cobkit.Settings(engine="spring", linear_scale=65536, angular_scale=65536 / 360)


def topic_cases() -> list[Case]:
    """Returns a case for each source in `topics/`."""
    sources = {path.name: path.read_text(encoding="utf-8") for path in sorted(TOPICS.glob("*.bos"))}
    return [Case(name, _compiled(source), (), TICKS, source=source) for name, source in sources.items()]


def random_cases(count: int) -> list[Case]:
    """Returns the cases of the seeds from 0 on."""
    scripts = enumerate(map(random_script, range(count)))
    return [Case(f"random-{seed}.bos", _compiled(text), cues, TICKS, source=text) for seed, (text, cues) in scripts]


def _compiled(source: str) -> Cob:
    return cobkit.compile_text(source, SETTINGS).cob
