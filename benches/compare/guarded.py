"""Two-phase commit and Kanban as guarded commands, so that SPIN and Rumur are given the same graph."""

from dataclasses import dataclass


@dataclass
class Net:
    """Expressions are written as in C."""

    variables: list[tuple[str, int, int]]
    """The name, highest value and initial value of each."""
    rules: list[tuple[str, list[str]]]
    """The guard and the assignments of each."""
    invariant: str

    def promela(self) -> str:
        lines = [f"unsigned {name} : {high.bit_length()} = {start};" for name, high, start in self.variables]
        lines += ["active proctype p() {", "end: do"]
        lines += [f":: d_step {{ {when} -> {'; '.join(then)}; assert({self.invariant}) }}" for when, then in self.rules]
        return "\n".join([*lines, "od", "}"])

    def murphi(self) -> str:
        def test(condition: str) -> str:
            return condition.replace("==", "=").replace("&&", "&").replace("||", "|")

        lines = ["var", *(f"  {name}: 0..{high};" for name, high, _ in self.variables)]
        lines += ["startstate begin", *(f"  {name} := {start};" for name, _, start in self.variables), "end;"]
        lines += [
            f"rule {test(when)} ==> begin {'; '.join(then).replace('=', ':=')}; end;" for when, then in self.rules
        ]
        return "\n".join([*lines, f"invariant {test(self.invariant)};"])


def two_phase(n: int) -> Net:
    def some(phase: int) -> str:
        return "(" + " || ".join(f"rm{i}=={phase}" for i in range(n)) + ")"

    variables = [("tm", 2, 0), ("mcommit", 1, 0), ("mabort", 1, 0)]
    rules = [
        (" && ".join(["tm==0", *(f"tp{i}==1" for i in range(n))]), ["tm=1", "mcommit=1"]),
        ("tm==0", ["tm=2", "mabort=1"]),
    ]
    for i in range(n):
        variables += [(f"rm{i}", 3, 0), (f"tp{i}", 1, 0), (f"mp{i}", 1, 0)]
        rules += [
            (f"tm==0 && mp{i}==1", [f"tp{i}=1"]),
            (f"rm{i}==0", [f"rm{i}=1", f"mp{i}=1"]),
            (f"rm{i}==0", [f"rm{i}=3"]),
            ("mcommit==1", [f"rm{i}=2"]),
            ("mabort==1", [f"rm{i}=3"]),
        ]
    return Net(variables, rules, f"!({some(2)} && {some(3)})")


def kanban(n: int) -> Net:
    def move(sources: str, targets: str) -> tuple[str, list[str]]:
        taken, given = sources.split(), targets.split()
        return " && ".join(f"{p}>0" for p in taken), [f"{p}={p}-1" for p in taken] + [f"{p}={p}+1" for p in given]

    variables = [(f"{place}{cell}", n, n if place == "k" else 0) for cell in range(1, 5) for place in "kmbo"]
    rules = [move("k1", "m1"), move("o4", "k4"), move("o1 k2 k3", "k1 m2 m3"), move("o2 o3 k4", "k2 k3 m4")]
    for cell in range(1, 5):
        rules += [move(f"m{cell}", f"b{cell}"), move(f"b{cell}", f"m{cell}"), move(f"m{cell}", f"o{cell}")]
    return Net(variables, rules, f"k1+m1+b1+o1=={n}")
