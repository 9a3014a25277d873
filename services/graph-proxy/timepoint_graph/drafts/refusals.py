from timepoint_api.drafts import AlreadyPublic, PathTaken
from timepoint_api.errors import NotFound, Refusal


def no_moment_of_yours() -> NotFound:
    """The same for another's draft as for no moment at all."""
    return NotFound("You have no moment at this path.", "Call list_my_moments, and pass a path exactly as it gives it.")


def cannot_be_published() -> PathTaken:
    return PathTaken(
        "Another moment has this path, so yours was not published. It is still your private draft.",
        "Keep the draft, or make the moment again to give it a new path.",
    )


def not_told_to_replace() -> PathTaken:
    return PathTaken(
        "A different moment already has this path. Nothing was changed.",
        "Pass replace: true to overwrite it, or give the record another path.",
    )


def stays_public() -> AlreadyPublic:
    return AlreadyPublic(
        "The moment at this path is public, and a public moment cannot be deleted or made private.",
        "Call list_my_moments with visibility private to see your drafts.",
    )


class NotYours(Refusal):
    code = "not_owner"
    status = 403

    def __init__(self) -> None:
        super().__init__("This moment is not yours, and is already public.", "Call list_my_moments to see your own.")


class NotADraft(Refusal):
    code = "not_a_draft"
    status = 409

    def __init__(self) -> None:
        super().__init__(
            "This private moment is kept in Clockchain, which cannot delete one.",
            "Leave it private, or ask the server's operator to remove it.",
        )
