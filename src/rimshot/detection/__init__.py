"""Is this text a joke?"""
