"""The tasks that are built for the types in use: comparable tasks, `def`s, and `==` on records."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from lspdsl.core.symbols import BOOL, NOTHING, Member
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import Signature, Type, TypeVariable, Variant, content_of, is_cell, parts
from lspdsl.errors import Diagnostic, Span, SpecError, shorten
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import tasks
from lspdsl.language.checker.containers import view_of
from lspdsl.language.checker.context import (
    Context,
)
from lspdsl.language.checker.subtyping import joined_binding, pythonic
from lspdsl.language.checker.templates import Inference
from lspdsl.language.checker.unions import CLOSURE
from lspdsl.language.desugar.nodes import (
    Function,
)
from lspdsl.language.modules import Module

if TYPE_CHECKING:
    from lspdsl.language.checker.program import Program

MAX_INSTANCES = 500


class Instances:
    """Each is compiled into the module whose body asked for it: its *home*."""

    def __init__(self, program: "Program") -> None:
        self._program = program
        self._inference = Inference()
        self._made: dict[tuple[Module, Hashable], tast.Task] = {}
        self._counts = Counter[tuple[Module, Module, str]]()
        self._uses: dict[tast.Task, list[dict[TypeVariable, Type]]] = {}
        self._unbuilt: dict[Module, Module] = {}
        self._closures: dict[str, Function] = {}

    def uses_of(self, template: tast.Task) -> list[dict[TypeVariable, Type]]:
        return self._uses.get(template, [])

    def of_task(
        self, caller: Context, template: tast.Task, bound: dict[TypeVariable, Type], span: Span
    ) -> tast.Task:
        key = caller.home, (template, frozenset(bound.items()))
        if key not in self._made:
            function = self._program.functions[template]
            self._uses.setdefault(template, []).append(bound)
            context = self._context(caller, function, span)
            context.variables = {
                n: bound.get(cast(TypeVariable, v), v) for n, v in context.variables.items()
            }
            task = tast.Task(
                template.signature.bind(bound),
                context.site or span,
                template.defaults,
                emits=template.emits,
            )
            # The task has passed its own check, so a fault is in how it is used.
            blame = "this cannot work on " + shorten(", ".join(map(str, bound.values())))
            self._add(key, context, task, blame, lambda: tasks.check_body(context, function, task))
        return self._made[key]

    def of_function(
        self,
        caller: Context,
        function: Function,
        types: Sequence[Type],
        span: Span,
        variable: Type | None,
    ) -> tast.Task:
        context = self._context_for_call(caller, function, types, span, variable)
        found, results = self._inference.signature(context, function, types, span)
        if (key := (context.home, found)) in self._made:
            return self._made[key]
        parameters = tuple(zip(function.inputs, found.parameters, strict=True))
        task_id = TaskId.of(function.module.id, function.name, internal=True)
        is_library = function.module.is_library
        place = (context.site or span) if is_library else function.span
        signature = Signature(task_id, parameters, results, (), len(function.captures))
        task = tast.Task(signature, place)
        passed = (each for type_ in found.parameters for each in self._closures_in(type_))
        task.emits = any(map(self._program.can_emit, (function, *passed)))
        if not caller.builds_nothing:
            self._add(
                key,
                context,
                task,
                "" if not is_library else "in this call",
                lambda: tasks.check_body(context, function, task),
            )
        return task

    def shares_with(
        self, caller: Context, function: Function, types: Sequence[Type], span: Span
    ) -> bool:
        if NOTHING in types:
            return False
        context = self._context_for_call(caller, function, types, span, None)
        found, results = self._inference.signature(context, function, types, span)
        return any(map(_is_more_than_declared, (*found.parameters, *results)))

    def forget_cells(self) -> None:
        self._inference.forget_cells(lambda type_: any(self._closures_in(type_)))

    def _context_for_call(
        self,
        caller: Context,
        function: Function,
        types: Sequence[Type],
        span: Span,
        variable: Type | None,
    ) -> Context:
        self._program.desugarer.finished(function)
        context = self._context(caller, function, span)
        context.is_instance = True
        if variable is not None:
            context.variables = dict.fromkeys(context.variables, variable)
        elif function.parent and caller.function and caller.function.root is function.root:
            context.variables = caller.variables
        elif not function.is_template:
            context.variables = self._bound_variables(context, function, types)
            context.site = None
        elif not function.parent:
            context.variables = {}
        # Nothing is trained for an example or a property.
        is_its_own = function.is_in_assertion or not function.is_template
        if is_its_own and variable is None and caller.function and caller.function.is_in_assertion:
            context.home = self._unbuilt.setdefault(caller.home, replace(caller.home, tasks=[]))
        return context

    def _bound_variables(
        self, context: Context, function: Function, types: Sequence[Type]
    ) -> dict[str, Type]:
        declared = self._program.callee(function, is_outside=True).signature.parameter_types
        given = types[len(function.captures) :]
        return {
            name: pythonic(
                joined_binding(cast(TypeVariable, variable), declared, given, context.tags)
            )
            for name, variable in context.variables.items()
        }

    def _closures_in(self, type_: Type, inside: tuple[Type, ...] = ()) -> Iterator[Function]:
        if function := self.closure_function(type_):
            yield function
        if type_ not in inside:
            for part in (content_of(type_),) if is_cell(type_) else parts(type_):
                yield from self._closures_in(part, (*inside, type_) if is_cell(type_) else inside)

    def of_equality(self, caller: Context, record: Variant, span: Span) -> tast.Task:
        if (key := (caller.home, record)) in self._made:
            return self._made[key]
        context = Context(self._program, caller.home, caller.home, site=caller.site or span)
        parameters = ("a", record), ("b", record)
        task = tast.Task(
            Signature(TaskId.of("", "_SameRecord"), parameters, (BOOL,)), caller.site or span
        )
        if not caller.builds_nothing:
            blame = f"this cannot work on {shorten(str(record))}"
            self._add(
                key, context, task, blame, lambda: tasks.derive_equality(context, task, record)
            )
        return task

    def closure_type(self, function: Function, captures: Sequence[Type]) -> Variant:
        """Each function that is passed on has a record type of its own, so calls are direct."""
        number = list(function.root.with_inner()).index(function)
        owner = function.root.name or function.root.span.start
        enum = f"{function.module.id}.{owner}_{function.name}{number}"
        self._closures[enum] = function
        variables = tuple(TypeVariable(f"T{n}") for n in range(len(captures)))
        return Variant(
            enum, tuple(captures), variables, {Member(enum, function.name): variables}, view=CLOSURE
        )

    def closure_function(self, type_: Type) -> Function | None:
        return self._closures.get(type_.enum) if isinstance(type_, Variant) else None

    def _context(self, caller: Context, function: Function, span: Span) -> Context:
        context = self._program.context(function.module, function)
        is_its_own = function.is_template and not function.module.is_library
        return replace(context, home=caller.home, site=None if is_its_own else caller.site or span)

    def _add(
        self,
        key: tuple[Module, Hashable],
        context: Context,
        task: tast.Task,
        blame: str,
        check: Callable[[], None],
    ) -> None:
        name, home, origin = task.signature.name, context.home, context.module
        if self._counts[home, origin, name] == MAX_INSTANCES:
            title = f"`{name}` is used with ever more types"
            raise SpecError.at(task.span, title, "a recursive call must keep its arguments' types")
        self._counts[home, origin, name] += 1
        number, internal = self._counts[home, origin, name], task.signature.id.internal
        task_id = TaskId.of(home.id, name, origin=origin.id, instance=number, internal=internal)
        task.signature = replace(task.signature, id=task_id)
        self._made[key] = task
        home.tasks.append(task)
        task.is_built = home not in self._unbuilt.values()

        def checked() -> None:
            try:
                check()
            except SpecError as error:
                context.faults += error.diagnostics
            if not blame:
                self._program.faults += context.faults
            for fault in context.faults[:1] if blame else ():
                self._program.faults.append(
                    Diagnostic(f"{blame}: {fault.title}", task.span, fault.hint)
                )

        self._program.later(task.span, checked)


def _is_more_than_declared(type_: Type) -> bool:
    return (
        is_cell(type_)
        or view_of(type_) == "Counter"
        or any(map(_is_more_than_declared, parts(type_)))
    )
