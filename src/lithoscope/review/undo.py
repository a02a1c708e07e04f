"""Undo and redo of one photo's correction, for as long as the server runs."""

from dataclasses import dataclass

from lithoscope.drillcore.records.correction import Correction

MOST_STEPS = 100

Step = tuple[Correction, str]


@dataclass(frozen=True)
class Trail:
    """The states before and after `present`, each with the edit that lies between it and its neighbour."""

    present: Correction
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def after(self, new: Correction, what: str) -> tuple["Trail", str]:
        return Trail(new, (*self.past[1 - MOST_STEPS :], (self.present, what))), what

    def undone(self) -> tuple["Trail", str]:
        if not self.past:
            raise ValueError("There is nothing to undo")
        earlier, what = self.past[-1]
        return Trail(earlier, self.past[:-1], (*self.future, (self.present, what))), f"Undid “{what}”"

    def redone(self) -> tuple["Trail", str]:
        if not self.future:
            raise ValueError("There is nothing to redo")
        later, what = self.future[-1]
        return Trail(later, (*self.past, (self.present, what)), self.future[:-1]), f"Redid “{what}”"
