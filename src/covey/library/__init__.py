"""What `import covey` offers besides the estimators."""
