"""What a question asks for, judged from its outline: @ is a place, # a clock time and % a day."""

import re
from enum import StrEnum

from timepoint_time.places.names import fold
from timepoint_time.places.zone_names import is_abbreviation, zones_named
from timepoint_time.questions.sentence import Sentence
from timepoint_time.questions.vocabulary import EVERYDAY, UNREAD_DATES
from timepoint_time.worded import Unreadable


class Intent(StrEnum):
    HELP = "help"
    CURRENT_TIME = "current_time"
    ZONE = "timezone_lookup"
    ZONE_LETTERS = "timezone_abbreviation_lookup"
    CONVERSION = "time_conversion"
    DIFFERENCE = "time_difference"
    DST = "dst_status"
    OVERLAP = "overlap_hours"
    MEETING = "meeting_time_search"
    PROPOSAL = "proposed_time_check"
    AWAKE = "awake_check"
    RECURRING = "recurring_slot"
    ABBREVIATION = "abbreviation_disambiguation"
    LOCATION = "location_disambiguation"


def _any_of(*phrases: str) -> str:
    """A pattern for any of some phrases, which are separated by semicolons."""
    return rf"(?<!\w)(?:{'|'.join(phrase.strip() for phrase in ';'.join(phrases).split(';'))})(?!\w)"


_HELP = r"^\W*(?:help(?: me)?|what can (?:you|i) (?:do|ask|answer)\b.*|how do i use (?:this|you)\b.*)\W*$"
_MEANING = _any_of(
    r"means?; meaning; stands? for; short for; defin\w+; explain; refers? to; which; ambiguous; abbreviation; where",
    r"what(?:s| is| are)(?: the)? @; what (?:time ?)?zones?; full (?:form|name); tell me about; @ is what",
    r"what(?:s| is) (?:that|it|this)",
)
_AWAKE = _any_of(
    r"awake; asleep; sleep\w*; in bed; wak(?:e|ing); woken; (?:still|be|already|people|anyone|they|@) up",
    r"up (?:yet|now|right now)",
    r"too (?:late|early); middle of the night; at work; (?:still|be|@) working; in the office; at their desks?",
    r"is it (?:\w+ )?(?:night|day ?time|night ?time|bedtime|(?:business|office|working|work) hours)",
    r"@(?: \w+)? online; offices?(?: \w+)? (?:open|closed); work(?:ing)? ?day (?:started|begun|ended|over); pick up",
)
_CONTACT = "(?:call|ring|phone|text|ping|message|reach|contact|bother)"
_CALL_NOW = _any_of(
    rf"(?:is (?:it|now|this)|would (?:it|now) be)\b.*\b{_CONTACT}; {_CONTACT}\b.*\bnow",
    rf"(?:can|could|should|may|ok to|okay to|safe to)(?: i| we)? {_CONTACT}",
)
_DST = _any_of(
    r"dst; day ?light\w*; summer ?time; winter ?time; standard time; (?:spring|sprang|sprung)\w* (?:forward|ahead)",
    r"f[ae]ll\w* back",
    r"clocks?(?: \S+){0,4} (?:chang\w+|go(?:es|ing|ne)?|went|mov\w+|shift\w*|switch\w*|turn\w*|back|forward)",
    r"(?:chang|mov|shift|switch|turn|set|put|adjust)\w*(?: \w+){0,2} clocks?; time (?:changes?|shifts?); transitions?",
    r"when\b.*\b(?:lose|gain); when\b.*\b(?:switch|chang)\w*; when (?:does|did|will) @ (?:start|begin|end)",
    r"all year; year[- ]round; seasonal\w*",
)
_SUITS = _any_of(
    r"works?(?= for| in| with| across| well|\W*$); ok; okay; good; suits?; suitable; reasonable; fine; convenient",
    r"acceptable; decent; fair; bad; doable; feasible; alright; sensible; check; make it; how about; propos\w+",
    r"(?:business|working|work|office) hours; workable; civili[sz]ed; sane; can (?:we|everyone)\b.*\b(?:meet|do|join)",
    r"thoughts on; can @ (?:make|do|join|attend); hate; mind; painful; manageable; realistic; feasibility",
)
_OVERLAP = _any_of(
    r"overlap\w*; (?:business|working|work|office|shared|common|mutual)[- ](?:hours?|days?); workdays?; in common",
    r"(?:both|all)\b.*\b(?:at work|working|online|in the office|at their desks); hours .*share",
    r"(?:at work|working|online|in the office)\b.*\bsame time; (?:shared|common) (?:time|window); line up",
    r"intersect\w*; cross ?over; coincide; hours .*together",
)
_MEETING = _any_of(
    r"meet\w*; schedul\w+; calls?; sync\w*; stand-?up; slots?; catch[- ]?up; chat; interview; webinar; zoom; talk",
    r"conference; demo; all[- ]hands; get together; (?:works?|suits?)(?: best| well)? for; suits?; 1[:-]1; book",
    r"(?:best|good|ideal|fair\w*|optimal|suitable|convenient|reasonable|decent)(?: \w+)? (?:times?|hour|window)",
    r"(?:find|pick|suggest|need|propose|recommend)(?: (?!the)\w+){0,2} times?(?! ?zone| in\b)",
    r"(?:both|all|everyone)\b.*\b(?:awake|free|available); retro; kick-?off; huddle",
)
_DIFFERENCE = _any_of(
    r"differen\w+; diff; ahead; behind; apart; gap; vs; versus; compar\w+; same (?:time|zone|timezone)",
    r"how many (?:hours|time ?zones); (?:earlier|later) (?:than|in); offset (?:between|from); hours between",
    r"separate\w*; relative to; hours off; leads?; lag\w*; minus; trails?; delta",
)
_ZONE_LETTERS = _any_of(r"abbreviat\w+; abbr; acronym; (?:on|using) @ or @")
_ZONE = _any_of(r"time ?-?zones?; zones?; iana; tz; tzid; olson; offset; zoneinfo; tzdata")
_LOCATION = _any_of(
    r"(?:which|what) @; where(?:s| is); (?:cities|places|towns) (?:\w+ )?(?:named|called); search; look up; find",
    r"how many @; which (?:one|city); do you mean",
)
_TIME_NOW = _any_of(
    r"time(?: \w+)? is it; time it is; (?:current|local) (?:time|date)(?! ?zone); time (?:right )?now",
    r"what(?:s| is) the (?:time|date)(?! ?zone| diff| gap| change| offset); (?:day|date)(?: of the week)? is it",
    r"(?:the|what) time (?:over )?(?:in|at) (?:the )?@; the time there; time check",
    r"time (?:will|would) it be; time was it; how late (?:is it|it is); got the time; clocks? (?:says?|shows?|reads?)",
)
_TIME_TALK = _any_of("times?; clocks?; date; day; now; hour; horas?; heure; ore; spät; uhr; morning; evening; %")
_ARRANGING = _any_of(r"when(?! did| was| were); arrange; plan; set up; organi[sz]e; least \w+ time")
_HAS_IT_STRUCK = r"^(?:is|has) it (?:(?:past|after|before|gone|already|still|nearly) )*#(?: yet)? in @(?: \w+){0,2}\W*$"
_A_COUNTDOWN = r"\b(?:how (?:long|many \w+|much \w+)|time left|countdown)\b.*\b(?:until|till?|since|before|between #)"
_AN_EVENT = _any_of(
    r"time (?:does|do|did|should)(?! you| they have); time is (?!it\b|@|now\b)\w+",
    r"time of (?!day)\w+; who; why; many times",
)
_OTHER_MATTERS = _any_of(
    r"weather; temperature; forecast; sun ?(?:rise|set)s?; dawn; dusk; dark; prayers?; population; distance; miles",
    r"flights?; fly\w*; driv\w+; trains?; travel\w*; visit; opens?; opening; clos(?:e|es|ing); holidays?; currency",
    r"capital; how long; until; restaurants?; hotels?; km; of year; eat; buy; prices?; cost; tides?",
)
# Words that would change the answer, so that none is given while they are unread.
_UNREAD = _any_of(
    r"\S*\d\S*; (?:first|second|third|fourth|before|after|black|cyber) %; % (?:after next|before last|week)",
    r"(?:not|never|except|excluding|avoid\w*|other than)(?: on| for)? %; weeks? (?:on|from|after) %",
    r"last week; week after next; (?:in|during|this|next|last) (?:the )?(?:winter|summer|spring|autumn|fall)(?! ?time)",
    r"(?:after|before|once) the clocks? \w+; (?:five|ten) (?:to|till?) #; # (?:fifteen|twenty|thirty|forty|fifty)",
    *UNREAD_DATES.split(),
)
_HARMLESS_FIGURES = _any_of(r"1[:-]1; q[1-4]; \d+ (?:people|cities|teams|offices|places|options|slots|of us); 9-5")


def intent_of(sentence: Sentence) -> Intent:
    if sentence.has(_HELP):
        return Intent.HELP
    intent = _with_a_clock(sentence) if sentence.clocks else _without_a_clock(sentence)
    if intent is None:
        raise Unreadable("What would you like to know: the time somewhere, a conversion, a clock change or a meeting?")
    if not sentence.places and not sentence.clocks and not _is_plain(sentence):
        raise Unreadable("Which place is this about?")
    unread = re.search(_UNREAD, re.sub(_HARMLESS_FIGURES, "", sentence.outline))
    if unread and intent is not Intent.DST:
        part = unread[0].replace("%", sentence.days[0] if sentence.days else "")
        part = part.replace("#", sentence.clocks[0].name if sentence.clocks else "")
        raise Unreadable(f"What is meant by '{part}'? Write a time like 3:30 PM, and a date like 2026-03-17.")
    return intent


def _with_a_clock(sentence: Sentence) -> Intent:
    if sentence.has(_HAS_IT_STRUCK):
        return Intent.CURRENT_TIME
    if sentence.has(_A_COUNTDOWN):
        raise Unreadable("Spans of time are not worked out here. Do you want that time converted, or the time now?")
    weekly = sentence.repeats_on or (sentence.days and sentence.has(_any_of("weekly; recurring; (?:every|each) week")))
    if weekly:
        return Intent.RECURRING
    if sentence.has(_AWAKE) or (sentence.has(_CALL_NOW) and not sentence.has(r"\bwhat")):
        return Intent.AWAKE
    asks_the_time = sentence.has(r"\b(?:what(?:s| is| time| would| will)|convert)\b")
    return Intent.PROPOSAL if sentence.has(_SUITS) and not asks_the_time else Intent.CONVERSION


def _without_a_clock(sentence: Sentence) -> Intent | None:
    places = sentence.places
    several = len(places) + len(sentence.me) > 1
    when = sentence.has(r"\b(?:when|best|what time|what hours)\b")
    if sentence.has(_OTHER_MATTERS) and not any(
        map(sentence.has, (_TIME_NOW, _DST, r"\bmeet|zone|office|time diff|ahead|behind"))
    ):
        return None
    rules = (
        (Intent.DST, sentence.has(_DST) and not (several and sentence.has(f"{_DIFFERENCE}|{_OVERLAP}|meet"))),
        (Intent.ABBREVIATION, _asks_about_letters(sentence)),
        (Intent.OVERLAP, sentence.has(r"\boverlap") and not sentence.has(r"\bbest\b.*\bmeet")),
        (Intent.AWAKE, sentence.has(f"{_AWAKE}|{_CALL_NOW}") and not when),
        (Intent.OVERLAP, sentence.has(_OVERLAP) and not sentence.has(r"\b(?:meet|call|schedul|slot)")),
        (Intent.MEETING, sentence.has(_MEETING) and not sentence.has(f"{_TIME_NOW}|{_DIFFERENCE}|what time ?zone")),
        (Intent.DIFFERENCE, sentence.has(_DIFFERENCE) or sentence.has(r"^(?:convert )?@(?: time)? to @(?: time)?\W*$")),
        (Intent.ZONE_LETTERS, sentence.has(_ZONE_LETTERS)),
        (Intent.ZONE, sentence.has(_ZONE) and not sentence.has(_TIME_NOW)),
        (Intent.MEETING, sentence.has(rf"\bwhen (?:can|could|should|to)\b.*\b{_CONTACT}")),
        (Intent.MEETING, several and (sentence.length is not None or sentence.has(r"\bwhen (?:can|could|should)\b"))),
        (Intent.CURRENT_TIME, sentence.has(_TIME_NOW) or (_is_plain(sentence) and sentence.has(_TIME_TALK))),
        (Intent.LOCATION, len(places) == 1 and sentence.has(_LOCATION)),
    )
    return next((intent for intent, applies in rules if applies), None) or _by_shape(sentence)


def _by_shape(sentence: Sentence) -> Intent | None:
    """With no telling phrase, the number and kind of the places may still leave one likely reading."""
    zones = [bool(zones_named(place.name)) for place in sentence.places]
    if zones == [True] and is_abbreviation(sentence.places[0].name):
        return Intent.ABBREVIATION
    if not zones or sentence.has(_AN_EVENT):
        return None
    several = len(zones) > 1
    rules = (
        (Intent.ZONE, several and not zones[0] and all(zones[1:]) and sentence.has(r"^(?:is|does|are)\b")),
        (Intent.MEETING, several and sentence.has(_ARRANGING)),
        (Intent.DIFFERENCE, several and (sentence.has(r"\bhours\b") or (any(zones) and _is_plain(sentence)))),
        (Intent.CURRENT_TIME, sentence.has(_any_of("times?; clocks?; how (?:early|late)"))),
        (Intent.CURRENT_TIME, not sentence.has(r"\b(?!(?:and|in|what|how|about|please)\b)\w")),
    )
    return next((intent for intent, applies in rules if applies), None)


def _asks_about_letters(sentence: Sentence) -> bool:
    """As in "what does CST mean?" and "is IST India or Israel?"."""
    if not sentence.places or not is_abbreviation(sentence.places[0].name) or sentence.has(_TIME_NOW):
        return False
    if len(sentence.places) > 1:
        if _name_one_clock(sentence):
            return True
        return sentence.has(r"\b(?:mean|stand for|refer to)\b|\bis @ (?:\w+ ){0,2}@(?: time)?,? or\b")
    return (sentence.has(_MEANING) and not sentence.has(r"\bnow\b|\boffset\b|\bme\b")) or not sentence.has(r"\w")


def _name_one_clock(sentence: Sentence) -> bool:
    """As EST and EDT do."""
    named = [zones_named(place.name) if is_abbreviation(place.name) else [] for place in sentence.places]
    return all(named) and len({places[0].zone for places in named}) == 1


def _is_plain(sentence: Sentence) -> bool:
    """No word hints at another subject, as "match" does in "what time is the match in Leeds?"."""
    words = re.findall(r"\w+", sentence.outline)
    return all(fold(word) in EVERYDAY for word in words) and not sentence.has(_AN_EVENT)
