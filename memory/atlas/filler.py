"""English words that say nothing of a topic. Other languages rely on a word being rare elsewhere."""

_GRAMMAR = """
a about above across after again against ago all almost along already also although always am among an and
another any anybody anyone anything anytime anyway anywhere are around as at away back be because been before
behind being below beside besides between beyond both but by can cannot could did do does doing done down
during each either else enough especially etc even ever every everybody everyone everything everywhere except
far few for forward from further had has have having he her here hers herself him himself his how however i
if in inside instead into is it its itself just least less like many may maybe me might mine more most much
must my myself near neither never no nobody none nor not nothing now of off often on once one ones only onto
or other others otherwise our ours ourselves out outside over own per perhaps quite rather same several shall
she should since so some somebody someday someone something sometime sometimes somewhere soon still such than
that the their theirs them themselves then there therefore these they this those though through throughout to
together too toward towards under unless until up upon us very via was we well were what whatever when
whenever where whether which while who whoever whole whom whose why will with within without would yet you
your yours yourself two three four five six seven eight nine ten first second third last next
"""

_CHATTER = """
absolutely actually agree agreed ah alright amazing appreciate appreciated aw awesome aww bad beautiful best
better big bit btw bummer bye care certainly cheers congrats congratulations cool crazy cute definitely easy
enjoy enjoyed enjoying exactly excited exciting fantastic fine fun glad gonna good gorgeous gotta great ha
haha happy hard hello hey hi hmm honestly hope hopefully huge important impressive incredible indeed
interesting kinda little lol lot lots love loved lovely loves loving luck lucky nice nope oh ok okay omg ooh
perfect pic pics please pretty probably proud real really right sorry special stoked stunning super sure sweet
thank thankful thanks totally tough true truly ugh wanna welcome whoa woah wonderful woohoo worries wow ya yay
yeah yep yes yo yup blast favorite favourite fave
"""

_VAGUE = """
able add added ask asked asks bring bringing brings brought called came check come comes coming feel feeling
feels felt find finding finds found gave get gets getting give given gives giving go goes going gone got
gotten guess happen happened happening happens hear heard help helped helping helps keep keeping keeps kept
knew know knowing known knows let lets likes look looked looking looks made make makes making mean means meant
mentioned need needed needs prefer prefers put puts said saw say saying says see seeing seem seems seen
share shared sharing show showing shows sound sounds start started starting starts stay take taken takes
taking talk talked talking tell tells think thinking thinks thought told took tried try trying use used uses
using wait want wanted wants went
usually specific related guys difference different kind kinds long new old part sort stuff thing things way
ways chance couple example
currently day days finally lately later month months recently time times today tomorrow tonight week weeks
year years yesterday hour hours minute minutes moment
monday tuesday wednesday thursday friday saturday sunday january february march april june july august
september october november december user assistant http https www com
"""

CHATTER = frozenset(_CHATTER.split())
FILLER = frozenset(_GRAMMAR.split()) | CHATTER | frozenset(_VAGUE.split())

# What follows one of these is, or leads to, a noun. Nouns make the best names.
DETERMINERS = frozenset({"a", "an", "the", "my", "your", "his", "her", "our", "their", "its", "of", "some"})
