// Boost.Beast is slow to compile, so only this library's own sources include it.
#pragma once

#include <utility>

// Boost 1.74 needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

namespace pileup::http {

namespace io = boost::asio;
namespace beast = boost::beast;
using Tcp = io::ip::tcp;
using IoError = boost::system::error_code;
using BeastRequest = beast::http::request<beast::http::string_body>;

}  // namespace pileup::http
