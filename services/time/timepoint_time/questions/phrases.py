"""The phrases that tell one kind of question from another. They match an outline: see `Sentence.outline`."""

from timepoint_time.questions.vocabulary import UNREAD_DATES


def any_of(*phrases: str) -> str:
    """A pattern for any of some phrases, which are separated by semicolons."""
    return rf"(?<!\w)(?:{'|'.join(phrase.strip() for phrase in ';'.join(phrases).split(';'))})(?!\w)"


HELP = r"^\W*(?:help(?: me)?|what can (?:you|i) (?:do|ask|answer)\b.*|how do i use (?:this|you)\b.*)\W*$"
MEANING = any_of(
    r"means?; meaning; stands? for; short for; defin\w+; explain; refers? to; which; ambiguous; abbreviation; where",
    r"what(?:s| is| are)(?: the)? @; what (?:time ?)?zones?; full (?:form|name); tell me about; @ is what",
    r"what(?:s| is) (?:that|it|this)",
)
AWAKE = any_of(
    r"awake; asleep; sleep\w*; in bed; wak(?:e|ing); woken; (?:still|be|already|people|anyone|they|@) up",
    r"up (?:yet|now|right now)",
    r"too (?:late|early); middle of the night; at work; (?:still|be|@) working; in the office; at their desks?",
    r"is it (?:\w+ )?(?:night|day ?time|night ?time|bedtime|(?:business|office|working|work) hours)",
    r"@(?: \w+)? online; offices?(?: \w+)? (?:open|closed); work(?:ing)? ?day (?:started|begun|ended|over); pick up",
)
CONTACT = "(?:call|ring|phone|text|ping|message|reach|contact|bother)"
CALL_NOW = any_of(
    rf"(?:is (?:it|now|this)|would (?:it|now) be)\b.*\b{CONTACT}; {CONTACT}\b.*\bnow",
    rf"(?:can|could|should|may|ok to|okay to|safe to)(?: i| we)? {CONTACT}",
)
DST = any_of(
    r"dst; day ?light\w*; summer ?time; winter ?time; standard time; (?:spring|sprang|sprung)\w* (?:forward|ahead)",
    r"f[ae]ll\w* back",
    r"clocks?(?: \S+){0,4} (?:chang\w+|go(?:es|ing|ne)?|went|mov\w+|shift\w*|switch\w*|turn\w*|back|forward)",
    r"(?:chang|mov|shift|switch|turn|set|put|adjust)\w*(?: \w+){0,2} clocks?; time (?:changes?|shifts?); transitions?",
    r"when\b.*\b(?:lose|gain); when\b.*\b(?:switch|chang)\w*; when (?:does|did|will) @ (?:start|begin|end)",
    r"all year; year[- ]round; seasonal\w*",
)
SUITS = any_of(
    r"works?(?= for| in| with| across| well|\W*$); ok; okay; good; suits?; suitable; reasonable; fine; convenient",
    r"acceptable; decent; fair; bad; doable; feasible; alright; sensible; check; make it; how about; propos\w+",
    r"(?:business|working|work|office) hours; workable; civili[sz]ed; sane; can (?:we|everyone)\b.*\b(?:meet|do|join)",
    r"thoughts on; can @ (?:make|do|join|attend); hate; mind; painful; manageable; realistic; feasibility",
)
OVERLAP = any_of(
    r"overlap\w*; (?:business|working|work|office|shared|common|mutual)[- ](?:hours?|days?); workdays?; in common",
    r"(?:both|all)\b.*\b(?:at work|working|online|in the office|at their desks); hours .*share",
    r"(?:at work|working|online|in the office)\b.*\bsame time; (?:shared|common) (?:time|window); line up",
    r"intersect\w*; cross ?over; coincide; hours .*together",
)
MEETING = any_of(
    r"meet\w*; schedul\w+; calls?; sync\w*; stand-?up; slots?; catch[- ]?up; chat; interview; webinar; zoom; talk",
    r"conference; demo; all[- ]hands; get together; (?:works?|suits?)(?: best| well)? for; suits?; 1[:-]1; book",
    r"(?:best|good|ideal|fair\w*|optimal|suitable|convenient|reasonable|decent)(?: \w+)? (?:times?|hour|window)",
    r"(?:find|pick|suggest|need|propose|recommend)(?: (?!the)\w+){0,2} times?(?! ?zone| in\b)",
    r"(?:both|all|everyone)\b.*\b(?:awake|free|available); retro; kick-?off; huddle",
)
DIFFERENCE = any_of(
    r"differen\w+; diff; ahead; behind; apart; gap; vs; versus; compar\w+; same (?:time|zone|timezone)",
    r"how many (?:hours|time ?zones); (?:earlier|later) (?:than|in); offset (?:between|from); hours between",
    r"separate\w*; relative to; hours off; leads?; lag\w*; minus; trails?; delta",
)
ZONE_LETTERS = any_of(r"abbreviat\w+; abbr; acronym; (?:on|using) @ or @")
ZONE = any_of(r"time ?-?zones?; zones?; iana; tz; tzid; olson; offset; zoneinfo; tzdata")
LOCATION = any_of(
    r"(?:which|what) @; where(?:s| is); (?:cities|places|towns) (?:\w+ )?(?:named|called); search; look up; find",
    r"how many @; which (?:one|city); do you mean",
)
TIME_NOW = any_of(
    r"time(?: \w+)? is it; time it is; (?:current|local) (?:time|date)(?! ?zone); time (?:right )?now",
    r"what(?:s| is) the (?:time|date)(?! ?zone| diff| gap| change| offset); (?:day|date)(?: of the week)? is it",
    r"(?:the|what) time (?:over )?(?:in|at) (?:the )?@; the time there; time check",
    r"time (?:will|would) it be; time was it; how late (?:is it|it is); got the time; clocks? (?:says?|shows?|reads?)",
)
TIME_TALK = any_of("times?; clocks?; date; day; now; hour; horas?; heure; ore; spät; uhr; morning; evening; %")
ARRANGING = any_of(r"when(?! did| was| were); arrange; plan; set up; organi[sz]e; least \w+ time")
HAS_IT_STRUCK = r"^(?:is|has) it (?:(?:past|after|before|gone|already|still|nearly) )*#(?: yet)? in @(?: \w+){0,2}\W*$"
A_COUNTDOWN = r"\b(?:how (?:long|many \w+|much \w+)|time left|countdown)\b.*\b(?:until|till?|since|before|between #)"
AN_EVENT = any_of(
    r"time (?:does|do|did|should)(?! you| they have); time is (?!it\b|@|now\b)\w+",
    r"time of (?!day)\w+; who; why; many times",
)
OTHER_MATTERS = any_of(
    r"weather; temperature; forecast; sun ?(?:rise|set)s?; dawn; dusk; dark; prayers?; population; distance; miles",
    r"flights?; fly\w*; driv\w+; trains?; travel\w*; visit; opens?; opening; clos(?:e|es|ing); holidays?; currency",
    r"capital; how long; until; restaurants?; hotels?; km; of year; eat; buy; prices?; cost; tides?",
)
# Words that would change the answer, so that none is given while they are unread.
UNREAD = any_of(
    r"\S*\d\S*; (?:first|second|third|fourth|before|after|black|cyber) %; % (?:after next|before last|week)",
    r"(?:not|never|except|excluding|avoid\w*|other than)(?: on| for)? %; weeks? (?:on|from|after) %",
    r"last week; week after next; (?:in|during|this|next|last) (?:the )?(?:winter|summer|spring|autumn|fall)(?! ?time)",
    r"(?:after|before|once) the clocks? \w+; (?:five|ten) (?:to|till?) #; # (?:fifteen|twenty|thirty|forty|fifty)",
    *UNREAD_DATES.split(),
)
HARMLESS_FIGURES = any_of(r"1[:-]1; q[1-4]; \d+ (?:people|cities|teams|offices|places|options|slots|of us); 9-5")
