shop_motto: Fresh every morning
