"""The fence, and claims compiled to SQL."""
