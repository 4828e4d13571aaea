"""The built-in course."""

import lessons

COURSE, LESSONS, GLOSSARY = lessons.course().lessons, lessons.course().pages, lessons.course().glossary
