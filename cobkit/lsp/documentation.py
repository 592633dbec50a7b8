"""This module writes the spec's documentation as Markdown."""

from __future__ import annotations

import re

from cobkit.base.diagnostics import printable
from cobkit.base.engines import without_forks
from cobkit.base.spec_types import Engine, Flag, Form, Opcode, Port
from cobkit.base.spec_types.callins import CallIn
from cobkit.bos.slots import meaning_on, slots_of
from cobkit.generated.forms import FORMS
from cobkit.generated.opcodes import OPCODES

_LONGEST_CODE = 4000
_ACCESS = {
    "get": "can be read",
    "set": "can be set",
    "both": "can be read and set",
    "patched": "can be read once the game has the community patch",
}
_TIMING = {
    "query": "It runs at once and is read at once, so it must not pause.",
    "immediate": "It runs at once, up to its first pause.",
    "deferred": "It waits for the next pass over the threads.",
    "never": "The engine never calls it.",
}


def code(text: str) -> str:
    """Returns a code block that nothing in the text can break out of."""
    text = "\n".join(map(printable, text[:_LONGEST_CODE].split("\n"))) + (" ..." if len(text) > _LONGEST_CODE else "")
    fence = "`" * max([3, *[len(run) + 1 for run in re.findall("`+", text)]])
    return f"{fence}bos\n{text}\n{fence}"


def paragraphs(*texts: str) -> str:
    """Joins the texts that are not empty."""
    return "\n\n".join(filter(None, texts))


def forms_of(keyword: str, engine: Engine) -> list[Form]:
    """Returns the spellings that start with a keyword and that an engine has."""
    return [form for form in FORMS if form.keyword == keyword and meaning_on(form, engine.name)]


def spelling(form: Form, engine: Engine) -> str:
    """Returns a spelling with the names of its operands."""
    return form.template.format(*[slot.name.upper() for slot in slots_of(form, engine.name)])


def of_form(form: Form, engine: Engine) -> str:
    """Describes a spelling on an engine."""
    meanings = [meaning_on(form, engine.name) or form.meanings[0]] if form.meanings else []
    return paragraphs(*[of_opcode(OPCODES[meaning.opcode], engine) for meaning in meanings])


def of_opcode(opcode: Opcode, engine: Engine) -> str:
    """Describes an opcode on an engine."""
    behaviour = opcode.engines.get(engine.name)
    if behaviour is None:
        return paragraphs(opcode.doc, _lacking(engine, *opcode.engines))
    ignored = f"{engine.title} ignores it." if behaviour.status == "ignored" else ""
    return paragraphs(opcode.doc, ignored, behaviour.note and f"On {engine.title}: {behaviour.note}")


def instruction(opcode: Opcode) -> str:
    """Returns an opcode with its operands and its effect on the stack."""
    stack = " ".join([*[name for name, _ in opcode.pops], "--", *["result"] * opcode.pushes])
    return f"{opcode.name} {', '.join(opcode.inline)}".rstrip() + f"  ( {stack} )"


def port_call(port: Port) -> str:
    """Returns a port with its arguments."""
    return port.name + (f"({', '.join(name for name, _ in port.arguments)})" if port.arguments else "")


def of_constant(constant: Port | Flag, engine: Engine) -> str:
    """Describes a port or a flag on an engine."""
    if engine.name not in constant.engines:
        return paragraphs(constant.doc, _lacking(engine, *constant.engines))
    if isinstance(constant, Flag):
        return constant.doc
    return paragraphs(
        constant.doc, f"Port {constant.number}; on {engine.title} it {_ACCESS[constant.engines[engine.name]]}."
    )


def callin_head(name: str, callin: CallIn) -> str:
    """Returns a call-in with its parameters."""
    return f"{name}({', '.join(parameter for parameter, _ in callin.parameters)})"


def of_callin(callin: CallIn, engine: Engine) -> str:
    """Describes a call-in on an engine."""
    answer = callin.answer and f"The answer goes in `{callin.answer}`."
    return paragraphs(callin.doc, f"{_TIMING[callin.engines[engine.name]]} {answer}".strip())


def _lacking(engine: Engine, *owners: str) -> str:
    return f"{engine.title} lacks it; it is for {' and '.join(owner.title for owner in without_forks(owners))}."
