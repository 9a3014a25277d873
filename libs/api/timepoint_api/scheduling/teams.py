"""Saved teams: a name for a list of cities."""

from pydantic import Field

from timepoint_api.caller import Scope
from timepoint_api.scheduling.common import Name, PersonalTool, Result
from timepoint_api.time.arguments import NoArguments, Places, TimeArguments
from timepoint_api.tools import AnyTool, Effect, Toolset


class TeamName(TimeArguments):
    team_id: Name = Field(description="The team's name. Case matters.")


class TeamToSave(TeamName):
    cities: Places = Field(
        min_length=1, description="Every city of the team: a name such as 'Portland, Oregon', or 'Label|IANA zone'."
    )


class Renaming(TeamName):
    new_team_id: Name = Field(description="The new name.")


class City(Result):
    name: str
    timezone: str


class Team(Result):
    team_id: str
    cities: list[City]


class SavedTeam(Team):
    replaced: bool = Field(description="A team of this name existed, and its cities were replaced.")


class DeletedTeam(Team):
    deleted: bool = True


class TeamSummary(Result):
    team_id: str
    city_count: int


class Teams(Result):
    teams: list[TeamSummary]


SAVE_TEAM = PersonalTool(
    name="save_team",
    title="Save a team",
    purpose="Save cities under a name, replacing the whole list of any team of that name. Then pass the name as teamId "
    "to find_meeting_time, check_proposed_time, are_they_awake or rank_recurring_slot.",
    toolset=Toolset.TEAMS,
    scope=Scope.MEETINGS_PLAN,
    effect=Effect.SETS,
    takes=TeamToSave,
    returns=SavedTeam,
)
GET_TEAM = PersonalTool(
    name="get_team",
    title="Get a team",
    purpose="Get the cities and zones of one of the user's saved teams.",
    toolset=Toolset.TEAMS,
    scope=Scope.TIME_READ,
    takes=TeamName,
    returns=Team,
)
LIST_TEAMS = PersonalTool(
    name="list_teams",
    title="List teams",
    purpose="List the names of the user's saved teams. get_team gives a team's cities.",
    toolset=Toolset.TEAMS,
    scope=Scope.TIME_READ,
    takes=NoArguments,
    returns=Teams,
)
RENAME_TEAM = PersonalTool(
    name="rename_team",
    title="Rename a team",
    purpose="Give a saved team a name that no other team of the user's has.",
    toolset=Toolset.TEAMS,
    scope=Scope.MEETINGS_PLAN,
    effect=Effect.SETS,
    takes=Renaming,
    returns=Team,
)
DELETE_TEAM = PersonalTool(
    name="delete_team",
    title="Delete a team",
    purpose="Delete a saved team for good. The result lists the cities that it had.",
    toolset=Toolset.TEAMS,
    scope=Scope.MEETINGS_PLAN,
    effect=Effect.DESTROYS,
    takes=TeamName,
    returns=DeletedTeam,
)

TOOLS: tuple[AnyTool, ...] = (SAVE_TEAM, GET_TEAM, LIST_TEAMS, RENAME_TEAM, DELETE_TEAM)
