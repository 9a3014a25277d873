"""Everyday words, which are never taken for places although many a town bears one as its name."""

_GRAMMAR = """
a about across after again against ago ahead all already also am among an and any anybody anyone anything are aren
around as at atm away back be because been before behind being best better between both but by can cant could d did do
does doesn doing don dont during each either else even ever every everybody everyone exact exactly far for from get
give go goes going gonna got had has have he hello her here hers hey hi him his how hows i if im in inside instead
into is isn it its ive just know let lets like ll look looking lot m many may me mean means might mine more most much
must my myself near need needs next no not now of off oh ok okay on one only onto or other others our ours out over
per please pls plus plz quick quickly rather re really right rn s same say says see she should show so some somebody
someone soon still such sure t tell than thank thanks that thats the their theirs them then there theres these they
theyre think this those three through thx till to too two under until up upon us use used uses using usually ve versus
very via vs wanna want wants was way we well were what whats when whens where whether which while who whole whose why
will with within without wondering would yes yet you your yours
"""
_TIME_TALK = """
abbr abbreviation abbreviations acronym advance afternoon apart asleep attendees availability available awake bed
biweekly business calculate calendar call called calling calls catch change changed changes changing chat check cities
city clock clocks code common compare compared conference convenient conversion convert converted corresponds country
current currently daily date dates day daylight days deadline define demo diff difference different dst early effect
email end ends equal equals equivalent evening event fair fall falls find fine follow follows format forward free gap
general good half hour hours hr hrs iana id ideal identifier interview keep keeps kickoff last late later launch list
live lives living local locally located long lunch meaning meet meeting meetings min mind mins minute minutes moment
morning move name named night observe observed observes office offices offset olson online overlap overlapping
overlaps person phone pick ping place places plan present question reach reasonable recurring ring saving savings
schedule scheduled search session set share shared shift short sleep sleeping slot slots spring stand standard stands
standup start starting starts suit suitable suits summer switch sync talk terms text time times timezone timezones
today total town translate tz wake webinar week weekday weekly weeks window winter wonder work workday working works
year zone zones zoom
"""
_PEOPLE = """
based boss brother client clients colleague colleagues coworker coworkers customer customers dad daughter engineers
family folks friend friends grandma guys husband manager mom mother mum parents partner people sister son staff team
teammate teammates teams wife
"""
_OTHER_LANGUAGES = "de e em en english es est-il heure hora horas il ora ore que quelle sao sono spat uhr wie che"

# Dates that the grammar cannot work out. Left in a question, each earns a question back.
UNREAD_DATES = """
april august december diwali easter eid february fortnight january july june march month months november october
passover quarter ramadan september thanksgiving
"""
# Places or zone abbreviations, but only with a capital or where a place is plainly expected.
_ALSO_WORDS = """
aft art bar bath bay buy cat central cork cot deal eastern eat god green hope independence jersey male man met mission
mobile mountain nice normal orange pacific pet reading sale salt split surprise temple union universal van vet wat west
western wet wit
"""

ALSO_WORDS = frozenset(_ALSO_WORDS.split())
EVERYDAY = frozenset((_GRAMMAR + _TIME_TALK + _PEOPLE + _OTHER_LANGUAGES + UNREAD_DATES).split())
