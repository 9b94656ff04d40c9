"""The self-check that follows each exercise in the notebooks."""

from collections.abc import Callable


def check(condition: Callable[[], object]) -> None:
    """Print whether an exercise is solved. A blank left in it makes the condition fail, not the notebook."""
    try:
        verdict = condition()
        solved = verdict is not ... and bool(verdict)
    except Exception:
        solved = False
    print("Correct." if solved else "Not yet.")
