"""Opening models of format 1, which names each object's class by the module that then held it."""
