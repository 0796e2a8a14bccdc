from memory.database import Store


class Domains(Store):
    pass
