"""What a run makes of the runs before it, and of their readers' feedback."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import NAMESPACE_OID, uuid5

from decisionbox_dagster.discovery.attempt import Attempt
from decisionbox_dagster.discovery.playbook.areas import project_areas
from decisionbox_dagster.discovery.schema_index import schema_in_scope
from decisionbox_dagster.discovery.tracking.before_and_after import before_and_after
from decisionbox_dagster.discovery.tracking.following import Follower
from decisionbox_dagster.discovery.tracking.tracker import FAULTS, Tracker
from decisionbox_dagster.discovery.tracking.wording import news
from decisionbox_dagster.model.feedback import Rating
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.project import digest
from decisionbox_dagster.model.recommendation import Recommendation
from decisionbox_dagster.model.tracking import TakenAction
from decisionbox_dagster.scan.ranking import rank
from decisionbox_dagster.store.connection import Store

# How long a finished action goes on showing its before and after.
DONE_IS_SHOWN_FOR = timedelta(days=180)


class Memory:
    """Making one measures the open findings. `insights` is then what the discovery shows."""

    def __init__(self, attempt: Attempt, found: Sequence[Insight]) -> None:
        store, project, discovery_id = attempt.store, attempt.project, attempt.discovery_id
        follower = Follower(attempt.fence, schema_in_scope(attempt))
        areas = attempt.run.options.areas or [a.id for a in project_areas(project, attempt.pack)]
        self._discovery_id, self._follower = discovery_id, follower
        self._taken = store.tracking.taken(project.id)
        on_findings, on_actions, self._disliked_titles = _ratings(store, project.id)
        self._declined = {id for id, rating in on_actions.items() if rating == "dislike"}
        self._muted = {id for id, rating in on_findings.items() if rating == "dislike"}
        rated = [*on_findings.items(), *on_actions.items()]
        watched = {id for id, rating in rated if rating == "like"}

        known = store.tracking.before(project.id, discovery_id)
        tracker = Tracker(project, discovery_id, follower, known, self._muted, watched, areas)
        self.insights = _ranked(tracker.track(found), found)
        self.news = ""
        if store.tracking.has_run(project.id, discovery_id):
            self.news = news(self.insights, tracker.muted_now)
        self._known = {each.id: each for each in tracker.known}
        store.tracking.save(project.id, discovery_id, tracker.known)

    @property
    def needing_action(self) -> list[Insight]:
        """Open findings whose action nobody has taken up, dismissed or disliked."""
        settled = self._declined.union(*(each.finding_ids for each in self._taken))
        return [
            each
            for each in self.insights
            if each.history and not each.resolved and each.history.finding_id not in settled
        ]

    def actions(self, proposed: Sequence[Recommendation]) -> list[Recommendation]:
        """The proposed ones, then those that people are working on or have finished."""
        findings = {each.id: each.history.finding_id for each in self.insights if each.history}
        used = {each.recommendation.tracking_id for each in self._taken}
        actions = []
        for action in proposed:
            about = [findings[id] for id in action.related_insight_ids or () if id in findings]
            by_title = digest([about[:1], action.title])[:24]
            key = about[0] if about and about[0] not in used else by_title
            if key not in used and action.title not in self._disliked_titles:
                used.add(key)
                actions.append(action.model_copy(update={"tracking_id": key}))
        return [*actions, *(self._carried(each) for each in self._taken if self._shows(each))]

    def _shows(self, taken: TakenAction) -> bool:
        action, about = taken.recommendation, set(taken.finding_ids)
        if action.status == "dismissed" or (about and about <= self._muted | self._declined):
            return False
        if action.status == "open" and about:
            return bool(self._insight_ids(about))
        return action.status != "done" or now() - taken.updated_at < DONE_IS_SHOWN_FOR

    def _insight_ids(self, finding_ids: Collection[str]) -> list[str]:
        return [i.id for i in self.insights if i.history and i.history.finding_id in finding_ids]

    def _carried(self, taken: TakenAction) -> Recommendation:
        action = taken.recommendation.model_copy(update={"outcome": None})
        action.id = str(uuid5(NAMESPACE_OID, f"{self._discovery_id}:action:{action.tracking_id}"))
        action.related_insight_ids = self._insight_ids(taken.finding_ids) or None
        known = next((self._known[id] for id in taken.finding_ids if id in self._known), None)
        if action.done_at and known and known.insight.claim and not known.insight.claim.analysis:
            with suppress(*FAULTS):
                action.outcome = before_and_after(self._follower, known, action.done_at.date())
        return action


def _ratings(
    store: Store, project_id: str
) -> tuple[dict[str, Rating], dict[str, Rating], set[str]]:
    """The latest rating of each finding, and of each finding's action; and the disliked titles."""
    on_findings: dict[str, Rating] = {}
    on_actions: dict[str, Rating] = {}
    titles: dict[str | None, Rating] = {}
    for feedback in store.feedback.of_project(project_id):
        title, insights = store.feedback.target(feedback)
        about = {each.history.finding_id: feedback.rating for each in insights if each.history}
        if feedback.target_type == "insight":
            on_findings |= about
        elif feedback.target_type == "recommendation":
            on_actions |= about
            titles[title] = feedback.rating
    disliked = {title for title, rating in titles.items() if title and rating == "dislike"}
    return on_findings, on_actions, disliked


def _ranked(shown: list[Insight], found: Sequence[Insight]) -> list[Insight]:
    """Findings that were brought back take their place among the others."""
    if {each.id for each in shown} <= {each.id for each in found}:
        return shown
    standing = rank([each for each in shown if each.checked and not each.resolved])
    others = [each for each in shown if each.resolved or not each.checked]
    return [*standing, *sorted(others, key=lambda each: (not each.survived, each.resolved))]
