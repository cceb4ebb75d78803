from .reading import read_losses as read_losses
from .reading import read_table as read_table
from .writing import write_table as write_table
