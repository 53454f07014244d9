"""Word lists behind keyword search. A change here needs a new `terms.VERSION`."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words("""
    a about after again all also am an and any are aren't as at be because been before being both but by
    can can't could couldn't did didn't do does doesn't doing don't during each for from had hadn't has
    hasn't have haven't having he her here hers herself him himself his how i i'd i'll i'm i've if in into
    is isn't it it's its itself just me more most my myself no nor not of on once only or other our ours
    ourselves out over own s same she should shouldn't so some such t than that that's the their theirs
    them themselves then there these they this those through to too until up us very was wasn't we we're
    we've were weren't what what's when where which while who whom whose why will with won't would wouldn't
    you you're you've your yours yourself
""")

# German, French, Spanish, Italian, Portuguese, Dutch and Russian. Words that mean something in English
# (war, hat, man, pour, son, den) are left out, so that they can still be searched for.
OTHER_LANGUAGES = _words("""
    aber als am an auch auf aus bei bis da das dass dem der des die diese dieser du ein eine einem einen
    einer er es für habe haben ich ihr ihre im in ist kann mein meine mich mir mit nach nicht noch nur oder
    schon sein seine sich sie sind über um und uns unser unsere vom von vor wann warum was welche welchem
    welchen welcher welches wenn wer werden wie wir wird wo wurde zu zum zur
    au aux avec ce cette dans de elle en est et il je la le les mais ne nous où pas que quel quelle qui sont
    sur une vous à
    cómo cuál cuándo del dónde el está las los para pero por qué se una
    che della di non sono não uma com
    een het ik niet voor zijn
    в во и к как на не о по с у что это где когда я мы он она
""")

_VERBS = """
    become became; begin began begun; break broke broken; bring brought; build built; buy bought;
    catch caught; choose chose chosen; come came; draw drew drawn; drink drank drunk; drive drove driven;
    eat ate eaten; fall fell fallen; feel felt; fight fought; find found; fly flew flown;
    forget forgot forgotten; freeze froze frozen; get got gotten; give gave given; go went gone goes;
    grow grew grown; hear heard; hide hid hidden; hold held; keep kept; know knew known; lead led;
    lose lost; make made; meet met; pay paid; ride rode ridden; run ran; say said; see saw seen; sell sold;
    send sent; shoot shot; sing sang sung; sit sat; sleep slept; speak spoke spoken; spend spent;
    steal stole stolen; swim swam; take took taken; teach taught; tell told; think thought;
    throw threw thrown; wear wore worn; win won; write wrote written; child children; person people
"""
IRREGULAR = {form: forms[0] for forms in map(str.split, _VERBS.split(";")) for form in forms[1:]}
