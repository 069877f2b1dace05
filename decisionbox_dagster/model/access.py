"""Who is asking, and what they may do."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field

from decisionbox_dagster.model.ids import new_id, now

# Each may do all that those before it may.
AccessRole = Literal["viewer", "member", "admin"]
ROLES: tuple[AccessRole, ...] = get_args(AccessRole)


class Identity(BaseModel):
    sub: str
    email: str = ""
    org_id: str = ""
    roles: list[AccessRole]

    def has(self, role: AccessRole) -> bool:
        return any(ROLES.index(held) >= ROLES.index(role) for held in self.roles)


class ApiKey(BaseModel):
    """What is known of a key. The key itself is shown once, and stored only as a hash."""

    id: str = Field(default_factory=new_id)
    name: str = Field(min_length=1, max_length=200)
    role: AccessRole
    # The key's first characters, by which its holder can tell which one it is.
    prefix: str = ""
    created_by: str = ""
    created_at: datetime = Field(default_factory=now)
    revoked_at: datetime | None = None
