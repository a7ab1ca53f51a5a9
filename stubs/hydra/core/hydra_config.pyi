from _checker import hydra_setting, unknown

class HydraConfig:
    @staticmethod
    def get():
        return hydra_setting("config")
    @staticmethod
    def instance():
        return HydraConfig()
    @staticmethod
    def initialized():
        return unknown("whether Hydra has started")
    def __getattr__(self, name):
        return unknown("a setting of Hydra's own")
