"""Making sure of a seed before it is dealt."""

from milligan_client.app import seeds
from milligan_client.ui.page import Shell
from milligan_client.ui.pages.choice import Choice, choose


async def confirm_seed(shell: Shell, typed: str) -> str | None:
    """The seed to send, asking only if the text can be read in two ways. `None` to give up."""
    likely, *others = seeds.readings(typed)
    if not others:
        return likely
    choices = [
        Choice("y", "Tidied", seeds.spelled_out(likely)),
        Choice("k", "As typed", seeds.spelled_out(others[0])),
    ]
    intro = "Which seed do you mean? These two deal different cards."
    chosen = await choose(shell, ["Seed"], intro, choices)
    return {"y": likely, "k": others[0]}.get(chosen or "")
