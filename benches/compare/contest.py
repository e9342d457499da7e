"""The published counts of some Petri nets. The net files are not part of this project.

The nets and counts are those of the Model Checking Contest 2023 (mcc.lip6.fr) and its models' authors, as packaged by
Yann Thierry-Mieg (github.com/yanntm/pnmcc-models-2023).
"""

from dataclasses import dataclass

from spin import BREADTH, DEPTH


@dataclass(frozen=True)
class Entry:
    name: str
    states: int
    transitions: int
    most_tokens: int
    """The most that any place holds."""
    spin_mode: str | None = None
    """The faster of SPIN's searches, when both were timed. Without one, both run."""
    spin_depth: int = 0
    """The depth that this search reaches, so that its stack is no larger than it needs."""


LARGE = [
    Entry("AirplaneLD-PT-0050", 4_471_223, 19_756_224, 1, DEPTH, 10),
    Entry("Dekker-PT-020", 11_534_336, 1_216_348_180, 1),
    Entry("DoubleExponent-PT-003", 2_385_072, 2_385_071, 256, DEPTH, 18_127),
    Entry("FMS-PT-00005", 2_895_018, 23_527_185, 5, BREADTH, 70),
    Entry("GPPP-PT-C0001N0000000010", 1_655_346, 9_555_726, 47, DEPTH, 24_373),
    Entry("HouseConstruction-PT-00005", 1_187_984, 7_191_110, 5, DEPTH, 90),
    Entry("LamportFastMutEx-PT-4", 1_914_784, 9_046_048, 1, BREADTH, 63),
    Entry("LeafsetExtension-PT-S16C2", 2_447_720, 5_038_187, 2, DEPTH, 19),
    Entry("Peterson-PT-3", 3_407_946, 13_631_784, 1, DEPTH, 3_142),
    Entry("QuasiCertifProtocol-PT-06", 2_271_960, 16_007_988, 3, DEPTH, 62),
    Entry("Raft-PT-03", 33_819_621, 350_566_198, 1),
    Entry("RingSingleMessageInMbox-PT-d0m020", 1_199_742, 2_145_258, 20, DEPTH, 8_308),
    Entry("SafeBus-PT-06", 6_816_756, 29_904_912, 1, BREADTH, 72),
    Entry("SieveSingleMsgMbox-PT-d2m06", 7_191_257, 15_855_218, 6),
    Entry("SwimmingPool-PT-02", 3_408_031, 19_929_811, 40, BREADTH, 200),
    Entry("TCPcondis-PT-05", 2_985_834, 24_899_392, 5, BREADTH, 56),
]
"""Those of over a million states."""

SMALL = [
    Entry("Dekker-PT-010", 6_144, 171_530, 1),
    Entry("Murphy-PT-D1N010", 39_780, 267_984, 21),
]
"""These try the command in seconds."""

BY_NAME = {entry.name: entry for entry in LARGE + SMALL}
