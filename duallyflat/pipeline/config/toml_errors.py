"""Turns the TOML parser's complaint into the line, the cause and the fix."""

import re
import unicodedata

_CURLY = "“”„‟‘’‚‛«»‹›″′´`「」"
_ESCAPES = {
    "t": "a tab",
    "n": "a line break",
    "r": "a carriage return",
    "b": "a backspace",
    "f": "a form feed",
}

# Each pattern is tried on the line, with a NUL at the place where the parser stopped.
_CAUSES = {
    r"\d\0,\d|\d,\d+\s*\0": "a decimal comma is not read; write 0.5, and a space after each comma in a list",
    r"\0;": "write commas between values, not semicolons, and a decimal point, as in [0.5, 1.5]",
    r"""[\d"'\]]\s+\0["'\d\[]|[\d"'\]]\s+\0[\w-]+\s*=""": "a comma or a line break is missing",
    r"'\s*\0.*'": "an apostrophe ends text in single quotes; put it in three, as in '''L'écart'''",
    r'"\s*\0.*"': """a quotation mark ends text in double quotes; put it in single ones, as in 'a "b" c'""",
    r"""(?:^|[{,])[\w\s"'-]+\0:""": "a key takes = before its value, not a colon",
    r"\0\(": "a list goes in square brackets, as in [0, 1], and a formula in quotes",
    r"(?:^|[{,])[\w\s.-]*\0\w[\w\s.-]*=": 'a key with accents or spaces needs quotes, as in "é" = 1',
    r"\0(?i:true|false|yes|no)\s*(?:[,}#]|$)": "write true or false, in lower case",
    r"\0[-+]?\.\d|\d\0\.(?!\d)": "a number needs a digit on each side of its point, as in 0.5",
    r"[=\[,]\s*(?:[\d.]+\s*)?\0(?:[^\W\d]|[-/.~$%#]\S)": 'text needs quotes, as in "16cm"',
    r"\{[^}]*\0\s*$": "a table in { } must close on the line where it opens",
    r",\s*\0\}": "a table in { } takes no comma after its last value",
}


def explained(complaint: str, text: str) -> str:
    said, _, place = complaint.rpartition(" (at ")
    lines = text.split("\n")
    if found := re.fullmatch(r"line (\d+), column (\d+)\)", place):
        number, column = int(found[1]), int(found[2]) - 1
    else:
        # It reached the end. If it was looking for a closing quote, the last such quote is the opening one.
        quotes = {'Expected "\'"': "'", "Expected \"'''\"": "'''", "Unterminated string": '"'}
        number = text.count("\n", 0, text.rfind(quotes[said]) if said in quotes else len(text.rstrip())) + 1
        if said == "Unterminated string" and text.count('"""') % 2:
            number = text.count("\n", 0, text.rfind('"""')) + 1
        column = len(lines[number - 1])
    line = lines[number - 1]
    cause = _cause(said, line[:column], line[column:]) or said[:1].lower() + said[1:]
    return f"line {number}: {cause}"


def _cause(said: str, before: str, after: str) -> str | None:
    if re.match(r"Unescaped|Invalid hex|Escaped character", said):
        return _backslash(re.match(r"\\.?[A-Za-z]{0,20}", before[before.rfind("\\", 0, -1) :] + after))
    if after.startswith("```"):
        return "``` belongs to Markdown; delete the line"
    if re.match(r"Cannot (overwrite|declare|redefine|mutate)|Duplicate", said):
        return "this key or table is given twice; keep one"
    # A quote that is opened straight and closed curly runs on, to the next quote or to the end of the line.
    is_open = re.match(r"""Expected "'|Unterminated|.* character '\\n'""", said)
    if curly := re.search(rf"([{_CURLY}])" + (r"[\s,\]}]*$" if is_open else r""",[\w\s=]*["']$"""), before):
        return _character(curly[1])
    if is_open and '\\"' in before:
        return "a backslash hides the closing quote; write / in a path, or use 'single quotes'"
    if is_open:
        return "a quote is not closed; text of several lines goes in three quotes, as in '''…'''"
    is_after_apostrophe = re.search(r"\w'$", before) and re.match(r"[^']*\w[^']*'", after)
    if not is_after_apostrophe and (cause := _character(re.sub(r"^[eE](?=[–−])", "", after)[:1] or " ")):
        return cause
    if re.search("table declaration|initial character", said) and before.lstrip().startswith("["):
        name = (before + after).strip().removeprefix("[").partition("]")[0]
        if "]" in after and name.strip() and not re.search(r"""["']""", name):
            parts = (re.sub(r"^.*[^A-Za-z0-9_-].*", r'"\g<0>"', part.strip()) for part in name.split("."))
            return f"a name with accents, spaces or signs needs quotes, as in [{'.'.join(parts):.200}]"
    marked = f"{before[-200:]}\0{after[:400]}"
    return next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, marked)), None)


def _backslash(typed: re.Match[str] | None) -> str:
    command = typed[0] if typed else "\\"
    reading = _ESCAPES.get(command[1:2])
    return (
        f"in double quotes, {command} would {f'start with {reading}' if reading else 'be read as an escape'};"
        " write text that has backslashes in 'single quotes', and any line breaks as real ones in '''three'''"
    )


def _character(char: str) -> str | None:
    """What is wrong with a character that only text in quotes may hold."""
    named = f"U+{ord(char):04X} {unicodedata.name(char, 'control character').lower()}"
    kind = unicodedata.category(char)
    if char in _CURLY:
        return f"{char} is a curly (smart) quote or an accent; type a straight quote, \" or '"
    if kind[0] in "ZC" and char not in " \t":
        return f"it holds an invisible character ({named}); type a plain space in its place, or delete it"
    if char.isascii() or kind[0] in "LM":
        return None
    if kind == "Pd" or char == "−":
        return f"{char} ({named}) is not a plain minus or hyphen; type -"
    return f"{char} ({named}) may stand only in quotes; type its plain form"
