"""Having a domain pack written for a project."""

from pydantic import BaseModel, Field

from decisionbox_dagster.api.dependencies import TheProject, TheServices, TheStore
from decisionbox_dagster.api.envelope import Data
from decisionbox_dagster.api.routing import api_router, needs
from decisionbox_dagster.discovery.pack_generation import begin_generation, redo_section
from decisionbox_dagster.knowledge.packs.lifecycle import pack_request
from decisionbox_dagster.knowledge.packs.writing import Section

router = api_router("Pack generation")


class Generating(BaseModel):
    run_id: str = Field(default="", description="Empty: follow the project's `state` instead.")
    is_async: bool = Field(default=True, alias="async")
    pack_slug: str
    attempts: int = 0


class SectionFeedback(BaseModel):
    section: Section
    feedback: str = Field(pattern=r"\S", max_length=4000)


class Regenerated(BaseModel):
    pack_slug: str
    section: Section
    attempts: int


@router.post("/projects/{project_id}/pack-generate", status_code=202)
@needs("member")
def generate_pack(project: TheProject, store: TheStore) -> Data[Generating]:
    """The state becomes `pack_generation`, and Dagster starts the job within seconds."""
    begin_generation(store, project)
    return Data(Generating(pack_slug=pack_request(project).pack_slug))


@router.post("/projects/{project_id}/pack-generate/regenerate")
@needs("member")
def regenerate_section(
    project: TheProject, body: SectionFeedback, services: TheServices
) -> Data[Regenerated]:
    """Answers when the section is rewritten. A failure leaves the pack as it was."""
    attempts = redo_section(services, project, body.section, body.feedback)
    slug = pack_request(project).pack_slug
    return Data(Regenerated(pack_slug=slug, section=body.section, attempts=attempts))
