#include "bench/embedding.h"

#include <lauxlib.h>
#include <lualib.h>

void open_and_close(void)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_close(lua);
}

int64_t add_up(int64_t count)
{
    lua_State *lua = luaL_newstate();
    (void)luaL_dostring(lua, "return function (a, b) return a + b end");
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        lua_pushvalue(lua, 1);
        lua_pushinteger(lua, total);
        lua_pushinteger(lua, i);
        if (lua_pcall(lua, 2, 1, 0) != LUA_OK)
            break;
        total = lua_tointeger(lua, -1);
        lua_pop(lua, 1);
    }
    lua_close(lua);
    return total;
}
