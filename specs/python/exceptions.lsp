# Python's built-in exceptions.

class BaseException:
    def __init__(self, *args):
        self.args = args

    def __str__(self):
        if not self.args:
            return ""
        return repr(self.args) if self.args[1:] else str(self.args[0])

    def __repr__(self):
        return type(self).__name__ + "(" + _listed(self.args) + ")"

def _listed(args):
    if not args:
        return ""
    return repr(args[0]) + ", " + _listed(args[1:]) if args[1:] else repr(args[0])

class Exception(BaseException): pass

class OSError(Exception):
    def __init__(self, *args):
        if args[1:]:
            unsupported("an `OSError` with a number is of a class that the system chooses")
        self.args = args

class KeyboardInterrupt(BaseException): pass
class SystemExit(BaseException): pass
class ArithmeticError(Exception): pass
class AssertionError(Exception): pass
class AttributeError(Exception): pass
class FrozenInstanceError(AttributeError): pass
class BufferError(Exception): pass
class EOFError(Exception): pass
class ImportError(Exception): pass
class LookupError(Exception): pass
class MemoryError(Exception): pass
class NameError(Exception): pass
class RuntimeError(Exception): pass
class SyntaxError(Exception): pass
class TypeError(Exception): pass
class ValueError(Exception): pass
class Warning(Exception): pass
class GeneratorExit(BaseException): pass
class ReferenceError(Exception): pass
class SystemError(Exception): pass
class ConnectionError(OSError): pass
class FileExistsError(OSError): pass
class FileNotFoundError(OSError): pass
class PermissionError(OSError): pass
class TimeoutError(OSError): pass
class UnicodeError(ValueError): pass
class IndexError(LookupError): pass
class NotImplementedError(RuntimeError): pass
class OverflowError(ArithmeticError): pass
class RecursionError(RuntimeError): pass
class ZeroDivisionError(ArithmeticError): pass

class StopIteration(Exception):
    @property
    def value(self):
        return self.args[0] if self.args else None

class KeyError(LookupError):
    def __str__(self):
        return "" if not self.args else repr(self.args) if self.args[1:] else repr(self.args[0])

class NotImplementedType:
    def __bool__(self):
        fail "a special method answers `NotImplemented` for some values only"

# Python's text for a use of the wrong type has the names of its own types and slots.
class _Unworded:
    def __repr__(self):
        fail "Python's text for this exception is not known"

def type_error(message=""):
    return TypeError(_Unworded())

# For `f(*xs)`.
def has_arguments(items, least, most):
    if not least <= len(items) <= most:
        raise type_error("a call has too many arguments, or too few")
    return true

def attribute_error(message):
    return AttributeError(_Unworded())

task BadOperand[T]() -> T:
    raise type_error("a value is not of a type that its place can take")

task NoAttribute[T]() -> T:
    raise attribute_error("a value has no such attribute")

def frozen_error(message):
    return FrozenInstanceError(_Unworded())

task Frozen[T]() -> T:
    raise frozen_error("a field of a frozen dataclass cannot be set")

task Operand[T](value: T | None) -> T:
    if value is None:
        raise type_error("`None` stands where a value is needed")
    return value

task Owner[T](value: T | None) -> T:
    if value is None:
        raise attribute_error("`None` stands where a value is needed")
    return value

# A `def` may give its value a tag, which a task of the core language cannot.
def thrown(label, error):
    return in_flight(label, error)
