"""How each language says what Piper's phonemiser gets wrong: abbreviations, Greek letters and signs.

Outside English, it reads a Greek letter as a modern Greek would, so that η is "ee", and it drops most signs.
"""

from typing import NamedTuple

_LETTERS = "αβγδεζηθικλμνξοπρστυφχψω"
_SIGNS = "−=*′²^×≤≥≈∞∇√\u0302\u0304\u0303"  # the last three are a hat, a bar and a tilde over a letter


class Language(NamedTuple):
    abbreviations: dict[str, str]  # with the words that they stand for
    symbols: dict[str, str]  # Greek letters and signs, with their names


def language_of(tag: str) -> Language:
    """One that is not listed has the letters' Latin names, and the phonemiser's own words for the rest."""
    return _LANGUAGES.get(tag.partition("-")[0], _OTHER)


def _language(letters: str, signs: str = "", abbreviations: str = "") -> Language:
    names = dict(zip(_LETTERS, letters.split(), strict=True)) if letters else {}
    names |= dict(zip(_SIGNS, signs.split("|"), strict=True)) if signs else {"−": "minus"}
    return Language(dict(each.split("=") for each in abbreviations.split("|") if each), names)


_LATIN = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau"
    " upsilon phi chi psi omega"
)
_OTHER = _language(_LATIN.replace("ph", "f").replace("th", "t").replace("x", "ks"))
_LANGUAGES = {
    "en": _language(
        _LATIN,
        "minus|equals|star|prime|squared|to the power|times|is at most|is at least|is about|infinity|nabla"
        "|root|hat|bar|tilde",
        "e.g.=for example|i.e.=that is|cf.=compare|vs.=versus|w.r.t.=with respect to|approx.=approximately"
        "|resp.=respectively|et al.=and others|fig.=figure|figs.=figures|eq.=equation|eqs.=equations"
        "|Sec.=section|ch.=chapter|thm.=theorem|def.=definition|Prop.=proposition|p.=page|pp.=pages"
        "|Dr.=Doctor|Prof.=Professor|Mr.=Mister|Mrs.=Missus|Ms.=Miz",
    ),
    "fr": _language(
        "alpha bêta gamma delta epsilonne dzêta êta thêta iota kappa lambda mu nu ksi omicronne pi rhô"
        " sigma tau ûpsilonne phi ki psi oméga",
        "moins|égale|étoile|prime|au carré|puissance|fois|inférieur ou égal à|supérieur ou égal à|environ"
        "|l’infini|nabla|racine de|chapeau|barre|tilde",
        "p. ex.=par exemple|par ex.=par exemple|c.-à-d.=c’est-à-dire|i.e.=c’est-à-dire|e.g.=par exemple"
        "|cf.=voir|env.=environ|resp.=respectivement|et al.=et autres|fig.=figure|éq.=équation"
        "|chap.=chapitre|th.=théorème|déf.=définition|prop.=proposition|p.=page|M.=monsieur|MM.=messieurs"
        "|Pr.=professeur|Prof.=professeur|Dr.=docteur",
    ),
    "de": _language(
        "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Jota Kappa Lambda Müh Nüh Xi Omikron Pi Rho Sigma"
        " Tau Ypsilon Phi Chi Psi Omega",
        "minus|gleich|Stern|Strich|Quadrat|hoch|mal|kleiner gleich|größer gleich|ungefähr|unendlich|Nabla"
        "|Wurzel aus|Dach|quer|Tilde",
        "z. B.=zum Beispiel|d. h.=das heißt|u. a.=unter anderem|bzw.=beziehungsweise|bzgl.=bezüglich"
        "|vgl.=vergleiche|ca.=circa|Abb.=Abbildung|Gl.=Gleichung|Kap.=Kapitel|Def.=Definition|Nr.=Nummer"
        "|Dr.=Doktor|Prof.=Professor",
    ),
    "es": _language(
        "alfa beta gamma delta épsilon dseta eta zeta iota kappa lambda mu nu ksi ómicron pi ro sigma tau"
        " ípsilon fi ji psi omega",
        "menos|igual a|estrella|prima|al cuadrado|elevado a|por|menor o igual que|mayor o igual que"
        "|aproximadamente|infinito|nabla|raíz de|gorro|barra|tilde",
        "p. ej.=por ejemplo|aprox.=aproximadamente|fig.=figura|ec.=ecuación|cap.=capítulo|pág.=página"
        "|Sr.=señor|Sra.=señora|Dr.=doctor|Dra.=doctora|Prof.=profesor",
    ),
    "it": _language(
        "alfa beta gamma delta èpsilon zeta eta teta iota kappa lambda mu nu csi òmicron pi-greco ro sigma"
        " tau ìpsilon fi chi psi omega",
        "meno|uguale a|star|primo|al quadrato|elevato a|per|minore o uguale a|maggiore o uguale a|circa"
        "|infinito|nabla|radice di|cappello|barra|tilde",
        "p. es.=per esempio|es.=esempio|cfr.=confronta|fig.=figura|eq.=equazione|cap.=capitolo|pag.=pagina"
        "|sig.=signor|dott.=dottor|prof.=professor",
    ),
    "pt": _language(
        "alfa beta gama delta épsilon zeta eta teta iota capa lambda mi ni ksi ômicron pí rô sigma tau"
        " úpsilon fi qui psi ômega",
        "menos|igual a|estrela|linha|ao quadrado|elevado a|vezes|menor ou igual a|maior ou igual a"
        "|aproximadamente|infinito|nabla|raiz de|chapéu|barra|til",
        "p. ex.=por exemplo|i.e.=isto é|cf.=confira|fig.=figura|eq.=equação|cap.=capítulo|pág.=página"
        "|Sr.=senhor|Sra.=senhora|Dr.=doutor|Dra.=doutora|Prof.=professor",
    ),
    "ru": _language(
        "альфа бета гамма дельта эпсилон дзета эта тета йота каппа лямбда мю ню кси омикрон пи ро сигма тау"
        " ипсилон фи хи пси омега",
        "минус|равно|звёздочка|штрих|в квадрате|в степени|умножить на|не больше|не меньше|примерно"
        "|бесконечность|набла|корень из|с крышкой|с чертой|с тильдой",
        "т. е.=то есть|т. к.=так как|напр.=например|см.=смотри|рис.=рисунок|гл.=глава|стр.=страница"
        "|проф.=профессор",
    ),
    "el": _language(""),  # its letters are its words
}
