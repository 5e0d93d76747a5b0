// The same functions, bound as a Lua module would bind them.
#include "bench/natives.h"

#include <lauxlib.h>

static int next(lua_State *lua)
{
    lua_pushinteger(lua, bench_next(luaL_checkinteger(lua, 1)));
    return 1;
}

static int mixed(lua_State *lua)
{
    lua_pushnumber(lua, bench_mixed(luaL_checkinteger(lua, 1), luaL_checknumber(lua, 2),
                                    (int)luaL_checkinteger(lua, 3), luaL_checknumber(lua, 4),
                                    luaL_checkinteger(lua, 5), luaL_checknumber(lua, 6)));
    return 1;
}

static int step(lua_State *lua)
{
    Point point = bench_step((Point){luaL_checknumber(lua, 1), luaL_checknumber(lua, 2)});
    lua_pushnumber(lua, point.x);
    lua_pushnumber(lua, point.y);
    return 2;
}

static lua_State *caller;

static int64_t call_first_argument(int64_t x)
{
    lua_pushvalue(caller, 1);
    lua_pushinteger(caller, x);
    lua_call(caller, 1, 1);
    x = lua_tointeger(caller, -1);
    lua_pop(caller, 1);
    return x;
}

static int repeat_calls(lua_State *lua)
{
    caller = lua;
    lua_pushinteger(lua, bench_repeat(call_first_argument, luaL_checkinteger(lua, 2)));
    return 1;
}

__attribute__((visibility("default"))) int luaopen_natives(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"next", next},
                                         {"mixed", mixed},
                                         {"step", step},
                                         {"repeat_calls", repeat_calls},
                                         {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
