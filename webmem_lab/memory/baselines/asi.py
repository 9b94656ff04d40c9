"""ASI: Agent Skill Induction."""

from ..sgdr import SGDR


class ASI(SGDR):
    """Program skills from whole trajectories, verified by replay. The `k` nearest to the task join the actions."""

    def __init__(self, k: int = 5, *, verify: bool = True) -> None:
        super().__init__(1, mmr=False, k=k, every_step=False, granularity="trajectory", verify=verify, max_replays=1)
