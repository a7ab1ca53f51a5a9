from _checker import store_config, unknown

class ConfigStore:
    @staticmethod
    def instance():
        return ConfigStore()
    def store(self, name, node, group=None, package=None, provider=None):
        store_config(group, name, node, package)
    def __getattr__(self, name):
        store_config(None, None, None, None)
        return unknown("the inside of the ConfigStore")
