"""Likes and dislikes."""

from pydantic import Field

from decisionbox_dagster.api.dependencies import TheHead, TheStore
from decisionbox_dagster.api.envelope import Data, Status
from decisionbox_dagster.api.inputs import Input, Setting
from decisionbox_dagster.api.routing import api_router, needs
from decisionbox_dagster.model.errors import NotFound, UserError
from decisionbox_dagster.model.feedback import Feedback, Rating, TargetType

router = api_router("Feedback")


class FeedbackInput(Input):
    project_id: str = ""
    target_type: TargetType
    target_id: Setting = Field(description="An id, an index into its list, or a step's number.")
    rating: Rating
    comment: str = Field(default="", max_length=4000)


@router.post("/discoveries/{discovery_id}/feedback")
@needs("member")
def give_feedback(sent: FeedbackInput, head: TheHead, store: TheStore) -> Data[Feedback]:
    """Replaces the target's earlier feedback."""
    if sent.project_id not in ("", head.project_id):
        raise UserError("project_id is not the project of this discovery.")
    spellings = store.listings.spellings(head.id, sent.target_type, sent.target_id)
    if sent.target_id not in spellings:
        raise NotFound(f"This discovery has no such {sent.target_type.replace('_', ' ')}.")
    feedback = Feedback(
        project_id=head.project_id,
        discovery_id=head.id,
        target_type=sent.target_type,
        target_id=sent.target_id,
        rating=sent.rating,
        comment=sent.comment or None,
    )
    saved = store.feedback.put(feedback)
    others = [each for each in spellings if each != sent.target_id]
    store.feedback.forget(head.id, sent.target_type, others)
    return Data(saved)


@router.get("/discoveries/{discovery_id}/feedback")
def list_feedback(discovery_id: str, store: TheStore) -> Data[list[Feedback]]:
    return Data(store.feedback.of_discovery(discovery_id))


@router.delete("/feedback/{feedback_id}")
@needs("admin")
def delete_feedback(feedback_id: str, store: TheStore) -> Data[Status]:
    if not store.feedback.delete(feedback_id):
        raise NotFound("There is no such feedback.")
    return Data(Status(status="deleted"))
