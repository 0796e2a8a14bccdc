"""Units and currencies: how they are written, and how they convert."""

from dataclasses import dataclass

from core.text import fold


@dataclass(frozen=True)
class Unit:
    kind: str
    size: float = 1
    zero: float = 0

    def to(self, other: "Unit", value: float) -> float:
        return (value - self.zero) * self.size / other.size + other.zero


# Each currency is a kind of its own, since no code here knows today's rate.
_CURRENCIES = {
    "dollar": "$,us$,usd,dollar,dollars,bucks,dólares,美元",
    "euro": "€,eur,euro,euros,欧元",
    "sterling": "£,gbp,quid,pounds sterling,英镑",
    "yen or yuan": "¥,jpy,yen,cny,rmb,yuan,円,元",
    "rupee": "₹,inr,rs,rupee,rupees",
    "franc": "chf,franc,francs,franken",
    "Canadian dollar": "cad",
    "Australian dollar": "aud",
}
_MEASURES: dict[str, dict[str, float]] = {
    "percent": {"%,percent,per cent,pct,prozent,pour cent,por ciento": 1},
    "length": {
        "mm,millimetre*,millimeter*,毫米": 0.001,
        "cm,centimetre*,centimeter*,zentimeter,centímetro*,厘米": 0.01,
        "m,metre*,meter*,metern,metro*,metri,米,メートル,м,метров": 1,
        "km,kilometre*,kilometer*,kilometern,kilómetro*,公里,千米,км": 1000,
        "inch,inches": 0.0254,
        "ft,foot,feet,fuß,pieds": 0.3048,
        "yd,yard*": 0.9144,
        "mi,mile*,meilen,millas": 1609.344,
    },
    "area": {
        "m2,m²,sq m,square metre*,square meter*": 1,
        "km2,km²,sq km,square kilometre*,square kilometer*": 1e6,
        "sq ft,square feet,square foot": 0.092903,
        "sq mi,square mile*": 2589988,
        "acre*": 4046.856,
        "ha,hectare*": 1e4,
    },
    "mass": {
        "mg,milligram*": 0.001,
        "g,gram*,gramm,gramme*,gramo*,克": 1,
        "kg,kilo*,kilogram*,kilogramm,公斤": 1000,
        "tonne*,ton*,tonnen,toneladas,吨": 1e6,
        "oz,ounce*": 28.3495,
        "lb*,pound*": 453.592,
    },
    "volume": {
        "ml,millilitre*,milliliter*,毫升": 1,
        "l,litre*,liter*,litro*": 1000,
        "tsp,teaspoon*": 5,
        "tbsp,tablespoon*": 15,
        "fl oz,fluid ounce*": 29.5735,
        "cup*": 240,
        "gal,gallon*": 3785.41,
    },
    "time": {
        "ms,millisecond*": 0.001,
        "sec*,second*,sekunden,secondes,segundos,秒": 1,
        "min*,minute*,minuten,minuto*,分钟": 60,
        "h,hr*,hour*,stunde,stunden,heure*,hora*,小时": 3600,
        "day*,tage,tagen,jour*,día*,天": 86400,
        "week*,wochen,semaine*,semana*": 604800,
    },
    "months": {"month*,monate,monaten,mois,meses,个月": 1, "year*,yr*,jahre,jahren,ans,años,岁": 12, "decade*": 120},
    "speed": {"km/h,kph,kmh,kilometres per hour,kilometers per hour": 1, "mph,miles per hour": 1.609344, "m/s": 3.6},
    "data": {"kb,kilobyte*": 1e3, "mb,megabyte*": 1e6, "gb,gigabyte*": 1e9, "tb,terabyte*": 1e12},
    "power": {"w,watt*": 1, "kw,kilowatt*": 1e3, "mw,megawatt*": 1e6, "gw,gigawatt*": 1e9},
    "energy": {"kj": 1, "kcal,calorie*": 4.184, "kwh": 3600},
}
CELSIUS, FAHRENHEIT, DEGREES = Unit("temperature"), Unit("temperature", 5 / 9, 32), Unit("degrees")
PERCENT, YEARS, DAYS = Unit("percent"), Unit("months", 12), Unit("time", 86400)
CLOCK, POUND, STERLING = Unit("clock"), Unit("mass", 453.592), Unit("sterling")


def _spellings(names: str, unit: Unit) -> dict[str, Unit]:
    """A star stands for an optional plural."""
    return {fold(name.replace("*", ending)): unit for name in names.split(",") for ending in ("", "s")}


CURRENCIES = {
    spelling: unit for kind, names in _CURRENCIES.items() for spelling, unit in _spellings(names, Unit(kind)).items()
}
UNITS = {
    **CURRENCIES,
    **{
        spelling: unit
        for kind, sizes in _MEASURES.items()
        for names, size in sizes.items()
        for spelling, unit in _spellings(names, Unit(kind, size)).items()
    },
    **_spellings("°c,° c,c,celsius,degree* celsius,degree* c,grad celsius", CELSIUS),
    **_spellings("°f,° f,f,fahrenheit,degree* fahrenheit,degree* f", FAHRENHEIT),
    **_spellings("°,degree*,grad,degrés,grados,度", DEGREES),
}


def interchangeable(one: Unit | None, other: Unit | None) -> bool:
    """Whether the same number under both could be the same fact. Tables often leave the unit to their header."""
    if one is None or other is None:
        return CLOCK not in (one, other)
    return one == other or {one, other} in ({DEGREES, CELSIUS}, {DEGREES, FAHRENHEIT}, {POUND, STERLING})
