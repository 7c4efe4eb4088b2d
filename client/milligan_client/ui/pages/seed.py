"""Making sure of a seed before it is dealt."""

from milligan_client import Client
from milligan_client.ui.page import Shell
from milligan_client.ui.pages.choice import Choice, choose


async def confirm_seed(shell: Shell, client: Client, typed: str) -> str | None:
    """The seed to send, asking only if the text can be read in two ways. `None` to give up."""
    likely, *others = await client.read_seed(typed)
    if not others:
        return likely.seed
    choices = [Choice("y", "Tidied", likely.spelled), Choice("k", "As typed", others[0].spelled)]
    intro = "Which seed do you mean? These two deal different cards."
    chosen = await choose(shell, ["Seed"], intro, choices)
    return {"y": likely.seed, "k": others[0].seed}.get(chosen or "")
