# MOVED: this package holds only moved modules
