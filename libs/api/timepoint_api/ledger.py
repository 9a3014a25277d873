"""Credits and tiers."""

from enum import StrEnum

from pydantic import Field

from timepoint_api.errors import Refusal
from timepoint_api.model import Model
from timepoint_api.tools import AnyTool, Effect, Operation, Service


class Tier(StrEnum):
    FREE = "free"
    EXPLORER = "explorer"
    CREATOR = "creator"
    STUDIO = "studio"


class NotEnoughCredits(Refusal):
    code = "not_enough_credits"
    status = 402

    def __init__(self, *, price: int, balance: int, get_credits: str) -> None:
        super().__init__(
            f"This costs {price} credits and the account has {balance}. Nothing was charged.",
            "Ask the user to add credits, or call search_moments for a moment that already exists.",
            status_code=self.status,
            credits_required=price,
            credits_available=balance,
            get_credits=get_credits,
        )


class User(Model):
    user_id: str


class UserTier(Model):
    tier: Tier


class Balance(Model):
    balance: int


class Spend(User):
    amount: int = Field(gt=0)
    idempotency_key: str
    description: str


class Receipt(Model):
    balance: int | None
    in_doubt: bool = False


class Refund(User):
    spend_key: str
    reason: str


class RefundOutcome(StrEnum):
    REFUNDED = "refunded"
    NEVER_CHARGED = "never_charged"
    OWED = "owed"
    IN_DOUBT = "in_doubt"


class RefundReceipt(Model):
    outcome: RefundOutcome
    balance: int | None


GET_TIER = Operation(name="get_tier", service=Service.LEDGER_CLIENT, takes=User, returns=UserTier, deadline=3)
GET_BALANCE = Operation(name="get_balance", service=Service.LEDGER_CLIENT, takes=User, returns=Balance)
SPEND = Operation(name="spend", service=Service.LEDGER_CLIENT, takes=Spend, returns=Receipt, effect=Effect.SETS)
REFUND = Operation(
    name="refund", service=Service.LEDGER_CLIENT, takes=Refund, returns=RefundReceipt, effect=Effect.SETS
)

TOOLS: tuple[AnyTool, ...] = ()
