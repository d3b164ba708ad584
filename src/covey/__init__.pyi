from .errors import AmbiguousInput as AmbiguousInput
from .errors import InputError as InputError
