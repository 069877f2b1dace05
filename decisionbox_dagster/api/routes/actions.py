"""Who has taken up a recommendation, and how far it has got."""

from decisionbox_dagster.api.dependencies import TheProject, TheStore
from decisionbox_dagster.api.envelope import Data
from decisionbox_dagster.api.routing import api_router, needs
from decisionbox_dagster.discovery.tracking.actions import ActionChange, change_action
from decisionbox_dagster.model.recommendation import Recommendation

router = api_router("Actions")


@router.patch("/projects/{project_id}/recommendations/{recommendation_id}")
@needs("member")
def change_recommendation(
    project: TheProject, recommendation_id: str, body: ActionChange, store: TheStore
) -> Data[Recommendation]:
    """Every discovery that shows the action shows the change. An empty `owner` clears it."""
    return Data(change_action(store, project.id, recommendation_id, body))
