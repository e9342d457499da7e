"""A place/transition net: read from PNML, and written as a `#[protocol]` program or in Promela."""

import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tools import Refusal

MAIN = """
fn main() {
    let report = Checker::<Net>::new().threads(1).run().unwrap();
    println!("states={} transitions={} bits={}", report.states(), report.transitions(), report.bits());
}
"""


@dataclass
class Transition:
    """The weight of the arc from and to each place, by the place's number."""

    takes: Counter[int] = field(default_factory=Counter)
    gives: Counter[int] = field(default_factory=Counter)

    def guard(self, place: Callable[[int], str]) -> str:
        return " && ".join(f"{place(i)} >= {weight}" for i, weight in self.takes.items()) or "true"

    def changes(self) -> Iterator[tuple[int, str, int]]:
        """The place, sign and amount of each."""
        for i in sorted({*self.takes, *self.gives}):
            if change := self.gives[i] - self.takes[i]:
                yield i, "+" if change > 0 else "-", abs(change)


@dataclass
class PetriNet:
    marking: list[int]
    transitions: list[Transition]

    def rust(self, most_tokens: int) -> str:
        kind = "u8" if most_tokens < 250 else "u16"
        lines = [
            "use statepack::prelude::*;",
            f"#[protocol] struct Net {{ #[range(0..={most_tokens})] p: [{kind}; {len(self.marking)}] }}",
            "#[protocol] impl Net {",
            f"#[init] fn start() -> Self {{ Self {{ p: {self.marking} }} }}",
        ]
        for k, transition in enumerate(self.transitions):
            body = " ".join(f"self.p[{i}] {sign}= {amount};" for i, sign, amount in transition.changes())
            lines.append(f"#[rule(when = {transition.guard('self.p[{}]'.format)})] fn t{k}(&mut self) {{ {body} }}")
        return "\n".join([*lines, "}", MAIN])

    def promela(self, most_tokens: int) -> str:
        # On most nets SPIN is faster and smaller with bit fields than with whole bytes.
        lines = [f"unsigned p{i} : {most_tokens.bit_length()} = {tokens};" for i, tokens in enumerate(self.marking)]
        lines.append("active proctype net() { end: do")
        for transition in self.transitions:
            body = "; ".join(f"p{i} = p{i} {sign} {amount}" for i, sign, amount in transition.changes())
            lines.append(f":: d_step {{ {transition.guard('p{}'.format)} -> {body or 'skip'} }}")
        return "\n".join([*lines, "od }\n"])


def number(element: ET.Element, child: str, default: int) -> int:
    return int(element.findtext(f"{{*}}{child}/{{*}}text") or default)


def read(path: Path) -> PetriNet:
    try:
        root = ET.parse(path).getroot()
        places = root.findall(".//{*}place")
        numbers = {place.attrib["id"]: i for i, place in enumerate(places)}
        transitions = {element.attrib["id"]: Transition() for element in root.iterfind(".//{*}transition")}
        for arc in root.iterfind(".//{*}arc"):
            source, target, weight = arc.attrib["source"], arc.attrib["target"], number(arc, "inscription", 1)
            if source in numbers:
                transitions[target].takes[numbers[source]] += weight
            else:
                transitions[source].gives[numbers[target]] += weight
        if not places or not transitions:
            raise ValueError("it has no places, or no transitions")
        return PetriNet([number(place, "initialMarking", 0) for place in places], list(transitions.values()))
    except (OSError, ET.ParseError, KeyError, ValueError) as error:
        raise Refusal(f"cannot read a place/transition net from {path}: {error!r}") from None
