"""English words that say little, that say the same, and that say the opposite."""

from core.text import stem
from nodes.grounding.languages import listed

FILLER = listed(
    """yes yep yeah yup nope sure okay ok well oh hey actually basically really pretty quite currently apparently think
    believe guess seems looks like according source sources page site website article says said say states mentions told
    tell mentioned lists listed reports found answer around roughly approximately nearly almost get gets got go goes
    going make makes made take takes need needs want use comes come back however though although still even right now
    one ones thing things bit little lot way expect should might may must us let up out over under note located situated
    known called named plus per via isn aren wasn weren don doesn didn won't hasn haven hadn couldn wouldn shouldn"""
)

_ALIKE = """win won winner victory beat defeat|lose lost loss|build built construct construction erect|
write wrote written author|begin began begun start launch|finish complete end done|buy bought purchase acquire|
sell sold sale|cost price priced pay paid fee charge|tall height high|long length|wide width|deep depth|weigh weight|
big large huge|biggest largest|tallest highest|small tiny|die died death dead|born birth|child children kid|
man men|woman women|people person population resident inhabitant|ticket admission entry entrance|close shut|
allow permit welcome|ban prohibit forbid forbidden|film movie|found founded establish create|lead led|hold held|
run ran|give gave given|grow grew grown|fall fell drop|rise rose increase|leave left depart|meet met|teach taught|
speak spoke spoken|sing sang sung|become became|choose chose chosen select|marry wed wedding|show shown|see saw seen|
rain rainy shower drizzle wet|
sun sunny sunshine clear|cloud cloudy overcast|wind windy breeze|snow snowy|daily everyday|shop store|
year annual yearly annually|serve serving portion feed|doctor physician|car vehicle|design designer|high max maximum|
low min minimum|us usa america american|uk britain british"""

_OPPOSED = """open:closed,shut,close|win,won:lose,lost|increase,rise,rose,grew:decrease,fall,fell,drop,decline|
allow,permit,welcome:ban,prohibit,forbid,forbidden|largest,biggest:smallest|highest,tallest:lowest,shortest|
longest:shortest|oldest:youngest,newest|higher:lower|larger,bigger:smaller|faster:slower|cheaper:dearer,pricier|
north,northern:south,southern|east,eastern:west,western|safe:unsafe,dangerous,toxic|legal:illegal|
possible:impossible|available:unavailable|accept,approve:reject,refuse|include:exclude|true:false|alive:dead|
succeed,success,successful:fail,failure,unsuccessful|required,mandatory:optional|guilty:innocent|best:worst|
geoffnet,offen:geschlossen|erlaubt:verboten|ouvert,ouverte:ferme,fermee|abierto,abierta,abre:cerrado,cerrada,cierra"""


def _alike() -> dict[str, frozenset[str]]:
    table: dict[str, frozenset[str]] = {}
    for group in map(listed, _ALIKE.split("|")):
        for word in group:
            table[stem(word)] = table.get(stem(word), frozenset()) | group
    return table


def _opposed() -> dict[str, frozenset[str]]:
    table: dict[str, frozenset[str]] = {}
    for pair in _OPPOSED.split("|"):
        left, right = (listed(side.replace(",", " ")) for side in pair.split(":"))
        for side, other in ((left, right), (right, left)):
            for word in side:
                table[stem(word)] = table.get(stem(word), frozenset()) | other
    return table


ALIKE = _alike()
OPPOSED = _opposed()
