"""Writes a procedure as the lines of a body, the way a person would."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from lspdsl.core.symbols import CHAR, quote
from lspdsl.core.types import TEXT, ListType, Signature, Type
from lspdsl.learn.bodies import Case, Procedure, fresh_name
from lspdsl.learn.search_terms import HOLE, NOT, Kind, Operation, Term, applied

# A line, and how many levels it is indented. A helper task's header is one less than the body.
IndentedLine = tuple[int, str]
Shape = tuple[object, ...]

_WIDEST_CASE = 84
_NEGATED = {
    "{0} == {1}": "{0} != {1}",
    "{0} != {1}": "{0} == {1}",
    "{0} < {1}": "{0} >= {1}",
    "{0} <= {1}": "{0} > {1}",
    "{0} % 2 == 0": "{0} % 2 == 1",
    "{0} % 2 == 1": "{0} % 2 == 0",
    "{0} in {1}": "{0} not in {1}",
    "{0} not in {1}": "{0} in {1}",
    '{0} in "aeiou"': '{0} not in "aeiou"',
    '{0} in "aeiouAEIOU"': '{0} not in "aeiouAEIOU"',
    "{0} % {1} == 0": "{0} % {1} != 0",
    "not {0}": "len({0}) > 0",
}
_MIRRORED = {"{0} < {1}": "{0} > {1}", "{0} <= {1}": "{0} >= {1}"}
_MIRRORED |= {mirrored: form for form, mirrored in _MIRRORED.items()}
# Not `*`: a product may start with a quotient, as in `a * (b // c * d)`.
_ASSOCIATIVE = ("{0} + {1}", "{0} and {1}", "{0} or {1}")
# Where a range needs no `list` around it, and sorted characters no `join`.
_MADE_WHOLE = re.compile(r'list\(|""\.join\((?=sorted|dict)')
_ITERATED = (
    r"(?:for [^ ]+(?: [^ ]+)? in |\b(?:sum|max|min|prod|sorted|set|enumerate|zip|pairwise)\()"
)
_TAKES_A_GENERATOR = re.compile(r'(sum|max|min|prod|sorted|any|all|"[^"]*"\.join)\(\{0\}\)')
_NEXT_NAMES = {"x": "xyz", "c": "cde", "i": "ijk", "j": "jk", "a": "auv", "b": "bvw"}


def element_name(sort: Type) -> str:
    return (
        "c"
        if sort == CHAR
        else "word"
        if sort == TEXT
        else "part"
        if isinstance(sort, ListType)
        else "x"
    )


def body_lines(procedure: Procedure, signature: Signature) -> list[IndentedLine]:
    split, names = procedure.split, [name for name, _ in signature.parameters]
    is_match = bool(split.subject)
    lines = [(0, f"match {split.subject}:")] if is_match else []
    constants = [t.operation.form for t in procedure.terms() if t.operation.kind is Kind.LITERAL]
    for case, body in zip(split.cases, procedure.bodies, strict=True):
        assert body is not None
        scope = [*names, *(part.form for part in case.parts)]
        block = list(_Printer(scope, constants).block(body))
        if not case.pattern and not case.test:
            lines += block
            continue
        words = [f"case {_pattern(case, body)}"] if is_match else []
        if case.test:
            words.append(f"if {case.test}")
        head = " ".join(words) + ":"
        if is_match and len(block) == 1 and len(head + block[0][1]) <= _WIDEST_CASE:
            lines.append((1, f"{head} {block[0][1]}"))
        else:
            lines += [(int(is_match), head), *_deeper(block, 1 + is_match)]
    for call in (t.operation for t in procedure.terms() if t.operation.kind is Kind.HELPER):
        assert isinstance(call.function, Procedure)
        lines += [(-1, ""), (-1, f"task {call.detail}:"), *body_lines(call.function, call.detail)]
    return lines


def _pattern(case: Case, body: Term) -> str:
    used = body.places()
    return case.pattern.format(*(part.form if part.detail in used else "_" for part in case.parts))


def _deeper(lines: list[IndentedLine], levels: int = 1) -> list[IndentedLine]:
    return [(level + levels, text) for level, text in lines]


def _shape(term: Term) -> Shape:
    return tuple((t.operation.kind, t.operation.form, len(t.arguments)) for t in term.walk())


@cache
def _needs_parentheses(form: str, hole: str, inner: str) -> bool:
    """Whether `inner` would come apart in a hole of `form`. Precedence is as in Python."""

    def tree(filling: str) -> str:
        text = HOLE.sub("_", form.replace("{for}", "for _ in _").replace(f"{{{hole}}}", filling))
        try:
            return ast.dump(ast.parse(f"[_ {text}]" if text.startswith("for ") else text))
        except SyntaxError:
            return ""

    inner = inner.replace("{for}", "for _ in _")
    return tree(inner) != tree(f"({inner})")


class _Printer:
    """A term is *eager* if it is worked out whenever its statement is, and outside any loop."""

    def __init__(self, scope: list[str], constants: list[str]) -> None:
        self._scope, self._outer, self._taken = scope, len(scope), [*scope, *constants]
        # The names of the values that an earlier statement has worked out.
        self._named: dict[Shape, list[str]] = {}
        self._statements: list[IndentedLine] = []
        self._whole: list[Term] = []

    def block(self, term: Term) -> Iterator[IndentedLine]:
        kind = term.operation.kind
        self._whole, self._statements = list(term.walk()), []
        text, _ = self._written(term.arguments[0] if kind is Kind.IF else term, True)
        yield from self._statements
        if kind is Kind.IF:
            yield 0, f"if {text}:"
            outside = dict(self._named)
            yield from _deeper(list(self.block(term.arguments[1])))
            self._named = outside
            yield from self.block(term.arguments[2])
        else:
            yield 0, text if kind is Kind.FAIL else f"return {text}"

    def _name(self, wish: str) -> str:
        names = [each for each in _NEXT_NAMES.get(wish, ()) if each not in self._taken]
        self._taken.append(names[0] if names else fresh_name(wish, self._taken))
        return self._taken[-1]

    def _assign(self, term: Term, text: str, *wishes: str) -> list[str]:
        names = [wish if wish == "_" else self._name(wish) for wish in wishes]
        self._statements.append((0, f"{', '.join(names)} = {text}"))
        self._named[_shape(term)] = names
        return names

    def _written(self, term: Term, is_eager: bool) -> tuple[str, str]:
        """Its text, and the outermost form in that."""
        operation, arguments = _idiomatic(term.operation, term.arguments, self._outer)
        if len(names := self._named.get(_shape(term), [])) == 1:
            return names[0], "_"
        match operation.kind:
            case Kind.VARIABLE:
                return self._scope[operation.detail], "_"
            case Kind.LITERAL | Kind.FAIL:
                return operation.form, "_" if operation.form[0] in "'\"" else operation.form
            case Kind.PICK:
                return self._picked(term), "_"
            case Kind.SINGLETON | Kind.PREPEND if operation.form != "{0}" or _is_fixed(
                arguments[0]
            ):
                return self._list(term, is_eager)
            case _ if operation.form == "{0}":
                return self._written(arguments[0], is_eager)
        taken = len(self._taken)
        fill = self._loop if operation.kind is Kind.LOOP else self._filled
        *statements, text = fill(operation, arguments, is_eager).split("\n")
        self._statements += [((len(s) - len(s.lstrip())) // 4, s.lstrip()) for s in statements]
        if not statements:
            # The variables of a comprehension are free again after it.
            assigned = {name for each in self._named.values() for name in each}
            self._taken[taken:] = [
                name
                for name in self._taken[taken:]
                if name in assigned
                or any(re.search(rf"\b{name}\b", s) for _, s in self._statements)
            ]
        elif text.isidentifier():
            self._named[_shape(term)] = [text]
        is_repeated = sum(_shape(each) == _shape(term) for each in self._whole) > 1
        if is_eager and is_repeated and not statements and _is_long(term):
            return self._assign(term, text, _name_for(term))[0], "_"
        return text, operation.form.rpartition("\n")[2]

    def _picked(self, term: Term) -> str:
        (call,) = term.arguments
        if _shape(call) not in self._named:
            picks = [t for t in self._whole if t.operation.kind is Kind.PICK]
            used = {t.operation.detail for t in picks if _shape(t.arguments[0]) == _shape(call)}
            places = range(len(getattr(call.operation.result, "arguments", ())))
            text = self._filled(call.operation, call.arguments, True)
            self._assign(call, text, *(chr(ord("a") + p) if p in used else "_" for p in places))
        return self._named[_shape(call)][term.operation.detail]

    def _argument(self, form: str, hole: str, term: Term, is_eager: bool, uses: int = 1) -> str:
        text, outermost = self._written(term, is_eager)
        if is_eager and uses > 1 and term.arguments and not text.isidentifier():
            return self._assign(term, text, _name_for(term))[0]
        is_iterated = uses == 1 and re.search(rf"{_ITERATED}\{{{hole}\}}(?![\[.]| \{{for)", form)
        if is_iterated and (made := _MADE_WHOLE.match(outermost)):
            return text[made.end() : -1]
        if re.fullmatch(
            r"\[[^*]* for .*\]", outermost.replace("{for}", "for ")
        ) and _TAKES_A_GENERATOR.fullmatch(form):
            return text[1:-1]
        return f"({text})" if _needs_parentheses(form, hole, outermost) else text

    def _filled(self, operation: Operation, arguments: Sequence[Term], is_eager: bool) -> str:
        form, texts = operation.form, {}
        is_lazy = operation.kind in (Kind.AND, Kind.OR, Kind.IF)
        for place, argument in enumerate(arguments):
            is_chained = form in _ASSOCIATIVE and argument.operation.form == form
            texts[str(place)] = self._argument(
                "{0}" if is_chained else form,
                str(place),
                argument,
                is_eager and not (is_lazy and place),
                form.count(f"{{{place}}}"),
            )
        return self._with_names(form, texts)

    def _with_names(self, form: str, texts: dict[str, str]) -> str:
        """Holes that `texts` lacks get new names, which are added to it."""
        for hole in HOLE.findall(form):
            if hole not in texts:
                texts[hole] = self._name(hole)
        return HOLE.sub(lambda hole: texts[hole[1]], form)

    def _loop(self, operation: Operation, arguments: Sequence[Term], is_eager: bool) -> str:
        iteration, *parts = arguments
        clause, outer = iteration.operation.form, len(self._scope)
        used = {place - outer for part in parts for place in part.places()}
        forms = [form for form, _, _ in iteration.operation.detail]
        mentioned = clause + "".join(form for n, form in enumerate(forms) if n in used)
        texts = {}
        for place, source in enumerate(iteration.arguments):
            # A list that takes a comprehension of its own is clearer with a name.
            uses = mentioned.count(f"{{{place}}}") + (" for " in source.operation.form)
            # A variable of the round may stand for the list, in any expression.
            around = f"{{{place}}}[_]" if f"{{{place}}}" in mentioned[len(clause) :] else clause
            texts[str(place)] = self._argument(around, str(place), source, is_eager, uses)
        if "{x}" in clause:
            is_used = 0 in used or "{x}" in operation.form
            texts["x"] = self._name(element_name(iteration.operation.result)) if is_used else "_"
        form = operation.form
        if "{for}:" in form and " for " in clause:  # As statements, one loop goes in the other.
            clause, form = clause.replace(" for ", ":\n    for "), form.replace("\n ", "\n     ")
        texts["for"], texts["items"] = self._with_names(clause, texts), texts["0"]
        if state := operation.detail.state:
            forms.append(f"{{{state[0]}}}")
        self._scope = [*self._scope, *(self._with_names(each, texts) for each in forms)]
        for place, part in enumerate(parts):
            if (negated := f"not {{{place}}}") in form:
                form, part = form.replace(negated, f"{{{place}}}"), applied(NOT, part)
            texts[str(place)] = self._argument(form, str(place), part, False)
        self._scope = self._scope[:outer]
        return self._with_names(form, texts)

    def _list(self, term: Term, is_eager: bool) -> tuple[str, str]:
        """Elements that are put in front one by one, as one display or one text."""
        items: list[Term] = []
        rest: Term | None = term
        while rest and rest.operation.kind in (Kind.SINGLETON, Kind.PREPEND):
            if term.operation.result == TEXT and not _is_fixed(rest.arguments[0]):
                break
            items.append(rest.arguments[0])
            rest = rest.arguments[1] if rest.operation.kind is Kind.PREPEND else None
        if not items:
            return self._filled(term.operation, term.arguments, is_eager), "_ + _"
        if term.operation.result == TEXT:
            front = quote("".join(item.operation.detail for item in items), '"')
        else:
            front = f"[{', '.join(self._written(item, is_eager)[0] for item in items)}]"
            if rest and rest.operation.kind not in (Kind.JOIN, Kind.LOOP):
                return f"{front[:-1]}, *{self._argument('[*{0}]', '0', rest, is_eager)}]", "_"
        if not rest:
            return front, "_"
        return f"{front} + {self._argument('{0} + _', '0', rest, is_eager)}", "_ + _"


def _is_fixed(term: Term) -> bool:
    return term.operation.kind is Kind.LITERAL and term.operation.form[0] == "'"


def _is_long(term: Term) -> bool:
    """Whether it is worth a name, if it is needed twice."""
    return (
        term.operation.kind is Kind.RECURSE
        or term.size > 7
        or term.operation.form.endswith(".split()")
    )


def _name_for(term: Term) -> str:
    sort = term.operation.result
    if term.operation.kind is Kind.RECURSE:
        return "found"
    if sort == ListType(TEXT) and ".split(" in term.operation.form:
        return "words"
    if not isinstance(sort, ListType):
        return "value"
    return "text" if sort == TEXT else "parts" if isinstance(sort.element, ListType) else "items"


def _idiomatic(
    operation: Operation, arguments: tuple[Term, ...], outer: int
) -> tuple[Operation, tuple[Term, ...]]:
    """`x != y` for `not x == y`, and `x > 3` for `3 < x`: what varies most comes first."""
    if operation.form == "not {0}" and arguments[0].operation.form in _NEGATED:
        (inner,) = arguments
        if inner.operation.form == "not {0}" and not inner.operation.is_on_lists:
            return replace(operation, form="{0}"), inner.arguments
        negated = replace(inner.operation, form=_NEGATED[inner.operation.form])
        operation, arguments = negated, inner.arguments

    def variability(term: Term) -> int:
        return bool(places := term.places()) + any(place >= outer for place in places)

    if len(arguments) == 2 and variability(arguments[0]) < variability(arguments[1]):
        if operation.form in _MIRRORED:
            return replace(operation, form=_MIRRORED[operation.form]), arguments[::-1]
        if operation.commutes and "*" not in operation.form:
            return operation, arguments[::-1]
    return operation, arguments
