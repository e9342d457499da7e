"""A place/transition net: read from PNML, and written as a `#[protocol]` program or in Promela."""

import math
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tools import Refusal

MAIN = """
fn main() {
    let report = Checker::<Net>::new().threads(1).run().unwrap();
    println!("states={} transitions={}", report.states(), report.transitions());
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
    places: list[str]
    marking: list[int]
    transitions: list[Transition]

    def rust(self, most_tokens: int) -> str:
        weights = (weight for each in self.transitions for weight in (each.takes + each.gives).values())
        largest = max(most_tokens, *weights, 0)
        kind = next(f"u{bits}" for bits in (8, 16, 32, 64) if largest < 2**bits)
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

    def state_bytes(self, most_tokens: int) -> int:
        """The size of the places in SPIN's state, where no bit field crosses a word."""
        return 4 * math.ceil(len(self.marking) / (32 // most_tokens.bit_length()))

    def promela(self, most_tokens: int) -> str:
        # On most nets SPIN is faster and smaller with bit fields than with whole bytes.
        lines = [f"unsigned p{i} : {most_tokens.bit_length()} = {tokens};" for i, tokens in enumerate(self.marking)]
        lines.append("active proctype net() { end: do")
        for transition in self.transitions:
            body = "; ".join(f"p{i} = p{i} {sign} {amount}" for i, sign, amount in transition.changes())
            lines.append(f":: d_step {{ {transition.guard('p{}'.format)} -> {body or 'skip'} }}")
        return "\n".join([*lines, "od }\n"])


def number(element: ET.Element, child: str, default: int) -> int:
    texts = (element.findtext(f"{{*}}{child}{holder}", "").strip() for holder in ("/{*}text", "/{*}value", ""))
    return int(next(filter(None, texts), default))


def on_pages(parent: ET.Element, *tags: str) -> Iterator[ET.Element]:
    """The elements with these tags, but not those in an editor's own data."""
    for child in parent:
        tag = child.tag.rpartition("}")[2]
        if tag in ("net", "page"):
            yield from on_pages(child, *tags)
        elif tag in tags:
            yield child


def resolved(node: str, references: dict[str, str]) -> str:
    """The place or transition for which a node on another page stands."""
    for _ in references:
        if node not in references:
            break
        node = references[node]
    return node


def find(folder: Path, names: list[str] | None) -> dict[str, Path]:
    """The nets of a folder by name: all of them, or those that are named."""
    advice = "Each net must be there as NAME/model.pnml or NAME.pnml."
    if not folder.is_dir():
        raise Refusal(f"there is no folder {folder}. {advice}")
    paths = {path.stem: path for path in folder.glob("*.pnml")}
    paths |= {path.parent.name: path for path in folder.glob("*/model.pnml")}
    if not paths:
        raise Refusal(f"{folder} has no nets. {advice}")
    if missing := [name for name in names or [] if name not in paths]:
        raise Refusal(f"{folder} lacks {', '.join(missing)}. {advice}")
    return {name: paths[name].absolute() for name in names or sorted(paths)}


def read(path: Path) -> PetriNet:
    try:
        root = ET.parse(path).getroot()
        places = list(on_pages(root, "place"))
        numbers = {place.attrib["id"]: i for i, place in enumerate(places)}
        stand_ins = on_pages(root, "referencePlace", "referenceTransition")
        references = {each.attrib["id"]: each.attrib["ref"] for each in stand_ins}
        transitions = {element.attrib["id"]: Transition() for element in on_pages(root, "transition")}
        for arc in on_pages(root, "arc"):
            source, target = (resolved(arc.attrib[end], references) for end in ("source", "target"))
            weight = number(arc, "inscription", 1)
            if source in numbers:
                transitions[target].takes[numbers[source]] += weight
            else:
                transitions[source].gives[numbers[target]] += weight
        if not places or not transitions:
            raise ValueError("it has no places, or no transitions")
        marking = [number(place, "initialMarking", 0) for place in places]
        return PetriNet(list(numbers), marking, list(transitions.values()))
    except (OSError, ET.ParseError, KeyError, ValueError) as error:
        raise Refusal(f"cannot read a place/transition net from {path}: {error!r}") from None
