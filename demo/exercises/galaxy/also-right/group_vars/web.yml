banner_text: Fresh bread
