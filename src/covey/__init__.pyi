from .errors import AmbiguousInput as AmbiguousInput
from .errors import InputError as InputError
from .library.choosing import Recommendation as Recommendation
from .library.choosing import choose_k as choose_k
from .library.saved import SavedModel as SavedModel
from .library.saved import load as load
from .library.segmentation import Segmentation as Segmentation
from .library.table import segment_table as segment_table
