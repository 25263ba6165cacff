"""Which lines will get a laugh?"""
