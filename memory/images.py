from memory.database import Store


class Images(Store):
    pass
