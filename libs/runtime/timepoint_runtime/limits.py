"""What each tier may do in a minute. The edge enforces it, and get_account reports it."""

from pydantic import Field

from timepoint_api.ledger import Tier
from timepoint_runtime.settings import Settings


class LimitSettings(Settings):
    rate_limit_anonymous: int = Field(30, ge=1, description="Calls a minute from one address with no credential.")
    rate_limit_free: int = Field(60, ge=1, description="Calls a minute for a user on the free tier.")
    rate_limit_explorer: int = Field(60, ge=1, description="Calls a minute on the explorer tier.")
    rate_limit_creator: int = Field(300, ge=1, description="Calls a minute on the creator tier.")
    rate_limit_studio: int = Field(1000, ge=1, description="Calls a minute on the studio tier.")
    rate_limit_write_free: int = Field(5, ge=1, description="Writes a minute for a user on the free tier.")
    rate_limit_write_explorer: int = Field(10, ge=1, description="Writes a minute on the explorer tier.")
    rate_limit_write_creator: int = Field(30, ge=1, description="Writes a minute on the creator tier.")
    rate_limit_write_studio: int = Field(100, ge=1, description="Writes a minute on the studio tier.")

    def calls_per_minute(self, tier: Tier) -> int:
        return {
            Tier.FREE: self.rate_limit_free,
            Tier.EXPLORER: self.rate_limit_explorer,
            Tier.CREATOR: self.rate_limit_creator,
            Tier.STUDIO: self.rate_limit_studio,
        }[tier]

    def writes_per_minute(self, tier: Tier) -> int:
        return {
            Tier.FREE: self.rate_limit_write_free,
            Tier.EXPLORER: self.rate_limit_write_explorer,
            Tier.CREATOR: self.rate_limit_write_creator,
            Tier.STUDIO: self.rate_limit_write_studio,
        }[tier]
